"""What a reader wants first: the best system, and the export to ship."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stillhouse.plan.steps import Export, Train
from stillhouse.report.measurements import Measurements, TestSet
from stillhouse.report.summaries import Difference, Summary, best, compare, grouped


@dataclass(frozen=True)
class Exported:
    summary: Summary
    original: Summary  # the same weights and decoding, before quantisation
    int8_loss: Difference
    folder: Path
    picked_on_dev: bool  # among several seeds


@dataclass(frozen=True)
class Answer:
    test_set: TestSet
    why_not_bleu: str | None
    winner: Summary
    runner_up: Summary | None
    lead: Difference | None
    exports: list[Exported]
    shipped: Exported | None
    cost: Difference | None  # of the shipped export, against the winner


def answers(summaries: Sequence[Summary], measurements: Measurements) -> list[Answer]:
    by_test_set = grouped(summaries, lambda summary: summary.first.test_set)
    return [_answer(each, measurements) for each in by_test_set.values()]


def _answer(summaries: Sequence[Summary], measurements: Measurements) -> Answer:
    def weights(summary: Summary) -> object:
        """A chosen teacher is another system under a second name, and so no runner-up."""
        return {step.key for step in measurements.weights(summary.results)} or summary.name

    originals = [summary for summary in summaries if not summary.is_export]
    winner = best(originals)
    others = [s for s in originals if s.name != winner.name and weights(s) != weights(winner)]
    runner_up = best(others) if others else None
    by_name = {(summary.name, summary.first.decoding): summary for summary in originals}
    exports = [
        _exported(s, by_name[s.name, s.first.decoding.removesuffix("-int8")], measurements)
        for s in summaries
        if s.is_export
    ]
    shipped = max(exports, key=lambda export: export.summary.merit, default=None)
    return Answer(
        test_set=measurements.test_set([summary.first for summary in summaries]),
        why_not_bleu=measurements.why_not_bleu([r for s in summaries for r in s.results]),
        winner=winner,
        runner_up=runner_up,
        lead=compare(measurements, winner, runner_up.results) if runner_up else None,
        exports=exports,
        shipped=shipped,
        cost=compare(measurements, shipped.summary, winner.results) if shipped else None,
    )


def _exported(summary: Summary, original: Summary, measurements: Measurements) -> Exported:
    """Of several seeds, the one that did best on dev: the test set must not choose."""
    on_dev = {}
    for result in summary.results:
        (export,) = result.scores[0].translation.models
        if isinstance(export, Export) and isinstance(export.model, Train):
            on_dev[result.seeds[0]] = measurements.history(export.model)
    shared = {history.selected_by for history in on_dev.values()}
    metric = shared.pop() if len(shared) == 1 else "bleu"
    seed = max(on_dev, key=lambda n: on_dev[n].merit(metric), default=summary.first.seeds[0])
    folder = measurements.plan.output / "exports" / summary.name / f"seed{seed}"
    loss = compare(measurements, summary, original.results)
    return Exported(summary, original, loss, folder, len(on_dev) > 1)
