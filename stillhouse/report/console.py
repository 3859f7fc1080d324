"""What a run prints at its start and its end."""

import shlex
import sys
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path

from stillhouse.files import read_json
from stillhouse.plan.plan import Plan

_MOST_NAMED = 3


def print_summary(plan: Plan, made: Container[Path]) -> None:
    """The first table, and where the rest is. Only outputs in `made` are up to date."""
    tables = [plan.output / "tables" / f"{name}.md" for name in plan.tables]
    exports = [plan.output / name for name in plan.published if name.startswith("exports/")]
    exports = [path for path in exports if path in made]
    if shown := [path for path in tables if path in made]:
        # The second default table is the one that has the exports' scores.
        count = 2 if exports and not plan.config.tables else 1
        print(*(f"\n{path.read_text(encoding='utf-8')}" for path in shown[:count]), sep="\n")
        print(f"Tables: {plan.output / 'tables'}")
    _warn_of_unchanged_parents(plan)
    if (report := plan.output / "report.html") in made:
        print(f"Report: {report}")
        with suppress(FileNotFoundError):  # `work/` may have been deleted since
            _warn_of_memorising_teachers(plan)
    for path in exports[:_MOST_NAMED]:
        print(f"To translate: stillhouse translate {shlex.quote(str(path))} < text")


def _warn_of_unchanged_parents(plan: Plan) -> None:
    stages = {stage.key: stage for trained in plan.trained for stage in trained.stages}.values()
    histories = ((stage, plan.folder(stage) / "history.json") for stage in stages if stage.parent)
    worse = [
        s for s, path in histories if path.exists() and read_json(path)["chosen_updates"] == [0]
    ]
    for stage in worse[:_MOST_NAMED]:
        print(
            f"Warning: {stage.label} only got worse on dev, so its model equals the one that it "
            "started from. Try a lower `learning_rate`, or more data."
        )


def _warn_of_memorising_teachers(plan: Plan) -> None:
    from stillhouse.report.distillation import read_closeness
    from stillhouse.report.measurements import Measurements
    from stillhouse.report.summaries import summarise

    rows = read_closeness(plan, summarise(Measurements(plan))) if plan.distilled else []
    for row in [row for row in rows if row.memorised][:_MOST_NAMED]:
        print(
            f"Warning: {row.distilled.teacher} has only memorised {row.distilled.corpus}, so "
            "distilling it gains nothing. Give it a larger `helper`, or use the teacher itself."
        )


def print_upgrade(kinds: Sequence[str], trainings: int) -> None:
    if kinds:
        print(
            f"This version of Stillhouse does these steps differently, so they run again: "
            f"{', '.join(kinds)}. Later steps are reused where their inputs turn out the same.",
            file=sys.stderr,
        )
    if trainings:
        print(
            f"This version of Stillhouse has other defaults for {trainings} finished training"
            f"{'s' * (trainings != 1)}, which must be done again.",
            file=sys.stderr,
        )


def print_moved(names: Sequence[str], outdated: Path) -> None:
    if names:
        more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        print(f"No longer current, and moved to {outdated}: {', '.join(names[:_MOST_NAMED])}{more}")
