"""The files and folders that people ask for by name, and the steps behind each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stillhouse.files import digest
from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.steps import Step
from stillhouse.plan.tables import select


@dataclass(frozen=True)
class Output:
    name: str  # its path under the experiment's output
    script: str
    steps: Sequence[Step]
    settings: Any = None  # what else its content follows

    @property
    def version(self) -> str:
        return digest([self.settings, [step.key for step in self.steps]])


def outputs_of(plan: Plan) -> dict[str, Output]:
    def of_results(name: str, script: str, results: Sequence[Result], settings: str) -> Output:
        rows = [(r.system.name, r.system.axes, r.decoding, r.test_set, r.teacher) for r in results]
        return Output(name, script, plan.scores(results), [settings, rows])

    outputs = [Output(name, "publish", [step]) for name, step in plan.published.items()]
    outputs.append(of_results("tables/scores.csv", "scores", plan.results, ""))
    for name, table in plan.tables.items():
        results = select(table, plan.results)
        outputs.append(of_results(f"tables/{name}.md", "table", results, table.model_dump_json()))
    config = plan.config.model_dump_json(exclude={"compute", "output"})
    outputs.append(Output("report.html", "html_report", list(plan.steps.values()), config))
    return {output.name: output for output in outputs}
