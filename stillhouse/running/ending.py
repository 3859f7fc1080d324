"""What is printed when a run has succeeded."""

import shlex
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from stillhouse.plan.plan import Plan

_MOST_NAMED = 3


def ending(plan: Plan, made: Container[Path]) -> Iterator[str]:
    """The first table, and where the rest is. Only outputs in `made` are up to date."""
    tables = [plan.output / "tables" / f"{name}.md" for name in plan.tables]
    exports = [plan.output / name for name in plan.published if name.startswith("exports/")]
    exports = [path for path in exports if path in made]
    if shown := [path for path in tables if path in made]:
        # The second default table is the one that has the exports' scores.
        count = 2 if exports and not plan.config.tables else 1
        yield from (f"\n{path.read_text(encoding='utf-8')}" for path in shown[:count])
        yield f"Tables: {plan.output / 'tables'}"
    if (report := plan.output / "report.html") in made:
        yield f"Report: {report}"
        with suppress(FileNotFoundError):  # `work/` may have been deleted since
            yield from _memorising_teachers(plan)
    for path in exports[:_MOST_NAMED]:
        yield f"To translate: stillhouse translate {shlex.quote(str(path))} < text"


def _memorising_teachers(plan: Plan) -> Iterator[str]:
    from stillhouse.report.distillation import read_closeness
    from stillhouse.report.summaries import summarise
    from stillhouse.tables.measurements import Measurements

    rows = read_closeness(plan, summarise(Measurements(plan))) if plan.distilled else []
    for row in [row for row in rows if row.memorised][:_MOST_NAMED]:
        yield (
            f"Warning: {row.distilled.teacher} has only memorised {row.distilled.corpus}, so "
            "distilling it gains nothing. Give it a larger `helper`, or use the teacher itself."
        )
