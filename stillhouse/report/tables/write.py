"""A declared table, from results to its three files."""

from pathlib import Path

import pandas as pd

from stillhouse.config.tables import Table
from stillhouse.files import write_lines
from stillhouse.plan.plan import Plan
from stillhouse.plan.tables import apart
from stillhouse.report.measurements import Measurements
from stillhouse.report.tables.estimates import Estimate, estimate
from stillhouse.report.tables.latex import latex
from stillhouse.report.tables.layout import Layout, level_names
from stillhouse.report.tables.markdown import markdown
from stillhouse.report.tables.scores import write_csv


def lay_out(table: Table, measurements: Measurements) -> Layout:
    return Layout(table, estimate(table, measurements), measurements)


def write_table(plan: Plan, name: str, table: Table, folder: Path) -> None:
    layout = lay_out(table, Measurements(plan))
    sheet = layout.sheet(name)
    frame = pd.DataFrame(_record(layout, cell) for cell in layout.estimates)
    write_csv(frame, folder / f"{name}.csv")
    write_lines(folder / f"{name}.md", [markdown(sheet)])
    write_lines(folder / f"{name}.tex", [latex(sheet)])


def _record(layout: Layout, cell: Estimate) -> dict[str, object]:
    """The CSV has a line for each cell, with its numbers apart."""
    levels = level_names(layout.table.rows, "row") + level_names(layout.table.columns, "column")
    low, high = cell.interval or (None, None)
    numbers: dict[str, object] = {
        "metric": cell.metric.name,
        "value": cell.value,
        "deviation": cell.deviation,
        "seeds": cell.seeds,
        "low": low,
        "high": high,
        "against": cell.against and "/".join(cell.against.row + cell.against.column),
        "p_value": cell.p_value,
        "best": cell.best,
        "published": layout.published(cell.metric.name, cell.row, cell.column),
    }
    headings = zip(levels, cell.row + cell.column, strict=True)
    return {apart(level, numbers): heading for level, heading in headings} | numbers
