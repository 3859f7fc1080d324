"""What dev decided: a decoding, or that chrF picks a checkpoint or a teacher in BLEU's place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from stillhouse.evaluation.selection import TOO_LOW, TOO_SHORT
from stillhouse.plan.plan import Result
from stillhouse.plan.steps import Export, Train, Translate
from stillhouse.report.measurements import Measurements


def picked_by_chrf(
    results: Sequence[Result], measurements: Measurements
) -> dict[tuple[str, str], list[str]]:
    """The names of systems, by what was picked for them and by reason."""
    names: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for result in results:
        for key in _reasons(result, measurements):
            names[key][result.system.name] = None
    return {key: list(each) for key, each in names.items()}


def tuned_searches(results: Sequence[Result], measurements: Measurements) -> dict[str, list[str]]:
    """The names of systems, by the search that was chosen for them."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for result in results:
        if isinstance(step := result.scores[0].translation, Translate) and step.tuned:
            names[str(measurements.plan.search(step))][result.system.name] = None
    return {search: list(each) for search, each in names.items()}


def _reasons(result: Result, measurements: Measurements) -> Iterator[tuple[str, str]]:
    for model in result.scores[0].translation.models:
        stage = model.model if isinstance(model, Export) else model
        if isinstance(stage, Train) and stage.training.select_by == "auto":
            history = measurements.history(stage)
            if history.selected_by == "chrf":
                too_short = history.settings["select_by"] == "chrf"
                yield "checkpoint", TOO_SHORT if too_short else TOO_LOW
    if result.choice and (why := measurements.record(result.choice.step, "choice.json").get("why")):
        yield "teacher", why
