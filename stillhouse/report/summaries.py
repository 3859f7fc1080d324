"""Results with their seeds averaged, which is how the report compares systems."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from stillhouse.plan.plan import Result
from stillhouse.report.measurements import Machine, Measurements

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Summary:
    results: list[Result]  # one for each seed
    values: dict[str, float]  # by metric
    machines: frozenset[Machine]

    @property
    def first(self) -> Result:
        return self.results[0]

    @property
    def bleu(self) -> float:
        return self.values["bleu"]


def summarise(measurements: Measurements) -> list[Summary]:
    summaries = []
    groups = grouped(measurements.plan.results, lambda r: (r.system.name, r.decoding, r.test_set))
    for results in groups.values():
        measured = [measurements.of(result) for result in results]
        values = {
            name: fmean(each.values[name] for each in measured) for name in measured[0].values
        }
        machines = frozenset(machine for each in measured for machine in each.machines)
        summaries.append(Summary(results, values, machines))
    return summaries


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
