"""The files and folders that people ask for by name, and the steps behind each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from stillhouse.corpora.datasets import splits_of
from stillhouse.files import digest
from stillhouse.plan import robustness
from stillhouse.plan.leakage import learned_from
from stillhouse.plan.plan import Plan, Result
from stillhouse.plan.steps import Clean, Export, Step
from stillhouse.plan.tables import select


@dataclass(frozen=True)
class Output:
    name: str  # its path under the experiment's output
    script: str
    steps: Sequence[Step]
    settings: Any = None  # what else its content follows
    other_files: Sequence[str] = ()  # every other path that its script writes

    @property
    def version(self) -> str:
        return digest([_release(), self.settings, [step.key for step in self.steps]])


def outputs_of(plan: Plan) -> dict[str, Output]:
    def of_results(
        name: str, script: str, results: Sequence[Result], settings: str, files: list[str]
    ) -> Output:
        rows = [(r.system.name, r.system.axes, r.decoding, r.test_set, r.teacher) for r in results]
        steps = [*plan.scores(results), *_behind_notes(results)]
        own = {name: repr(plan.known_metrics[name]) for name in plan.config.metrics}
        return Output(name, script, steps, [settings, rows, own], files)

    cards = export_results(plan)
    outputs = [_published(plan, name, cards.get(name, [])) for name in plan.published]
    outputs.append(
        of_results("tables/scores.csv", "scores", plan.results, "", list(translation_files(plan)))
    )
    for corpus, step in plan.sets.items():
        first, *others = files = set_files(plan, corpus)
        outputs.append(Output(first, "sets", [step], files, others))
    for corpus, cleaned in plan.cleaned.items():
        names = cleaned.corpus.file_names
        outputs.append(Output(f"corpora/{corpus}/dropped.tsv", "dropped", [cleaned], names))
    for name, table in plan.tables.items():
        results = select(table, plan.results)
        settings, files = table.model_dump_json(), [f"tables/{name}.tex", f"tables/{name}.csv"]
        outputs.append(of_results(f"tables/{name}.md", "table", results, settings, files))
    if trials := robustness.trials(plan):
        rows = [(t.result.system.name, t.result.decoding, t.result.test_set) for t in trials]
        first, *others = (f"tables/{robustness.NAME}.{suffix}" for suffix in ("md", "tex", "csv"))
        steps = [step for trial in trials for step in trial.steps]
        outputs.append(Output(first, "robustness", steps, rows, others))
    config = plan.config.model_dump_json(exclude={"compute", "output"})
    outputs.append(Output("report.html", "html_report", plan.lasting_steps, config))
    return {output.name: output for output in outputs}


def export_results(plan: Plan) -> dict[str, list[Result]]:
    """The scores on each export's model card, by the export's path."""
    found = defaultdict(list)
    for result in plan.results:
        name = f"exports/{result.place}"
        keys = [model.key for model in result.scores[0].translation.models]
        if name in plan.published and keys == [plan.published[name].key]:
            found[name].append(result)
    return found


def translation_files(plan: Plan) -> dict[str, Step]:
    files: dict[str, Step] = {}
    for result in plan.results:
        for number, score in enumerate(result.scores, 1):
            part = f".{number}" if len(result.scores) > 1 else ""
            name = f"translations/{result.place}/{result.test_set}.{result.decoding}{part}.txt"
            files[name] = score.translation
    return files


def set_files(plan: Plan, corpus: str) -> list[str]:
    step = plan.sets[corpus]
    splits = [name for name in ("test", "dev") if name in (*splits_of(step.origin), *step.draws)]
    return [f"corpora/{corpus}/{split}.{code}" for split in splits for code in step.languages]


def _behind_notes(results: Sequence[Result]) -> list[Step]:
    """A table says what picked their checkpoints and teachers."""
    models = (model for result in results for model in result.scores[0].translation.models)
    stages = [model.model if isinstance(model, Export) else model for model in models]
    return [*stages, *(result.choice.step for result in results if result.choice)]


def _published(plan: Plan, name: str, results: Sequence[Result]) -> Output:
    step = plan.published[name]
    learned = () if name.startswith("distilled/") else learned_from([step])
    terms = {s.label: plan.config.corpora[s.label].terms for s in learned if isinstance(s, Clean)}
    scores = plan.scores(results)
    read = [step, *learned, *scores, *(each for score in scores for each in score.inputs)]
    read += [plan.tuned[name]] if name in plan.tuned else []
    return Output(name, "publish", read, [terms, [result.test_set for result in results]])


@cache
def _release() -> str:
    """Each release writes tables and the report again, which is quick."""
    return version("stillhouse")
