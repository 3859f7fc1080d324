"""The files and folders that people ask for by name, and the steps behind each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.steps import Step, digest
from stillhouse.tables.selection import select


@dataclass(frozen=True)
class Output:
    name: str  # its path under the experiment's output
    steps: tuple[Step, ...]
    version: str  # changes whenever its content should


def outputs_of(plan: Plan) -> dict[str, Output]:
    outputs = [_output(name, [step]) for name, step in plan.published.items()]
    outputs.append(_of_results("tables/scores.csv", plan.results))
    for name, table in plan.tables.items():
        results = select(table, plan.results)
        outputs.append(_of_results(f"tables/{name}.md", results, table.model_dump_json()))
    config = plan.config.model_dump_json(exclude={"compute", "output"})
    outputs.append(_output("report.html", plan.steps.values(), config))
    return {output.name: output for output in outputs}


def _of_results(name: str, results: Sequence[Result], settings: str = "") -> Output:
    names = [(r.system.name, r.system.axes, r.decoding, r.test_set, r.teacher) for r in results]
    return _output(
        name, (score for result in results for score in result.scores), [settings, names]
    )


def _output(name: str, steps: Iterable[Step], settings: Any = None) -> Output:
    listed = list(steps)
    distinct = tuple({step.key: step for step in listed}.values())
    return Output(name, distinct, digest([settings, [step.key for step in listed]]))
