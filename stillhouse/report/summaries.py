"""Results with their seeds averaged, which is how the report compares systems."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from stillhouse.evaluation.metrics import METRICS
from stillhouse.evaluation.metrics.base import Metric
from stillhouse.evaluation.significance import LEVEL, p_value, with_seed_noise
from stillhouse.plan.plan import Result
from stillhouse.plan.steps import Export
from stillhouse.report.measurements import Machine, Measurements


@dataclass(frozen=True)
class Summary:
    results: list[Result]  # one for each seed
    values: dict[str, float]  # by metric
    machines: frozenset[Machine]
    metric: Metric = METRICS["bleu"]  # the one that ranks the systems on its test set

    @property
    def first(self) -> Result:
        return self.results[0]

    @property
    def name(self) -> str:
        return self.first.system.name

    @property
    def bleu(self) -> float:
        return self.values["bleu"]

    @property
    def score(self) -> float:
        return self.values[self.metric.name]

    @property
    def merit(self) -> float:
        return self.metric.merit(self.score)

    @property
    def is_export(self) -> bool:
        return any(isinstance(model, Export) for model in self.first.scores[0].translation.models)


@dataclass(frozen=True)
class Difference:
    value: float
    p_value: float
    one_seed: bool  # so the noise of training was assumed

    @property
    def significant(self) -> bool:
        return self.p_value < LEVEL


def summarise(measurements: Measurements) -> list[Summary]:
    summaries = []
    for on_one_set in grouped(measurements.plan.results, lambda r: r.test_set).values():
        metric = ranking_metric(measurements, on_one_set)
        for results in grouped(on_one_set, lambda r: (r.system.name, r.decoding)).values():
            measured = [measurements.of(result) for result in results]
            values = {
                name: fmean(each.values[name] for each in measured) for name in measured[0].values
            }
            machines = frozenset(machine for each in measured for machine in each.machines)
            summaries.append(Summary(results, values, machines, metric))
    return summaries


def ranking_metric(measurements: Measurements, results: Sequence[Result]) -> Metric:
    """The first score that a table shows, passing over BLEU where that means little."""
    shown = [name for table in measurements.plan.tables.values() for name in table.metrics]
    unfit = ("bleu", "tokenised_bleu") if measurements.why_not_bleu(results) else ()
    names = (name for name in [*shown, "bleu", "chrf"] if name not in unfit)
    return next(measurements.metrics[name] for name in names if name in measurements.metrics)


def compare(measurements: Measurements, ours: Summary, theirs: Sequence[Result]) -> Difference:
    """With the first table's `seed_deviation`, so that the two agree."""
    assumed = next(iter(measurements.plan.tables.values())).seed_deviation
    one, other = (measurements.sample(s, ours.metric.name, assumed) for s in (ours.results, theirs))
    one_seed = any(each.seeds == 1 for each in with_seed_noise(one, other))
    return Difference(one.value - other.value, p_value(one, other), one_seed)


def best(summaries: Iterable[Summary]) -> Summary:
    return max(summaries, key=lambda summary: summary.merit)


def grouped[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
