"""Puts a table's numbers in order, under their headings."""

import re
from collections.abc import Sequence
from itertools import groupby

from stillhouse.config.tables import Level, Table
from stillhouse.evaluation.significance import LEVEL
from stillhouse.plan.tables import (
    ABSENT,
    METRIC,
    Headings,
    fields_of,
    published_figures,
    without_metric,
)
from stillhouse.report.measurements import Machine, Measurements
from stillhouse.report.tables.estimates import Estimate
from stillhouse.report.tables.latex import escape
from stillhouse.report.tables.notes import machine_letters, notes
from stillhouse.report.tables.sheet import BETTER, WORSE, Cell, Row, Sheet, WithLatex, worded


class Layout:
    def __init__(
        self, table: Table, estimates: Sequence[Estimate], measurements: Measurements
    ) -> None:
        self.table, self.measurements = table, measurements
        self.row_levels, self.column_levels = list(table.rows), list(table.columns)
        placed = METRIC in [*table.rows, *table.columns]
        if not placed and (len(table.metrics) > 1 or not table.columns):
            self.column_levels.append(METRIC)
        self.figures = published_figures(table)
        self.letters: dict[Machine, str] = machine_letters(estimates)
        orders = [self._order(level) for level in self.row_levels + self.column_levels]

        def position(cell: Estimate) -> list[int]:
            headings = self._row(cell) + self._column(cell)
            return [order[heading] for order, heading in zip(orders, headings, strict=True)]

        self.estimates = sorted(estimates, key=position)
        by_column = sorted(estimates, key=lambda cell: position(cell)[len(self.row_levels) :])
        self.columns = list(dict.fromkeys(map(self._column, by_column)))

    def sheet(self, name: str) -> Sheet:
        rows = []
        for headings, estimates in groupby(self.estimates, self._row):
            cells = {self._column(estimate): self._cell(estimate) for estimate in estimates}
            shown = tuple(map(self._heading, self.row_levels, headings))
            rows.append(Row(shown, [cells.get(column, Cell()) for column in self.columns]))
        blocks = [list(block) for _, block in groupby(rows, lambda row: row.headings[:-1][:1])]
        if len(blocks) == len(rows):
            blocks = [rows]
        if choices := self._choice_rows():
            blocks.append(choices)
        title = worded(self.table.title or name)
        if METRIC not in self.row_levels + self.column_levels:
            metric = self._heading(METRIC, self.table.metrics[0])
            title = WithLatex(f"{title} ({metric})", f"{escape(title)} ({escape(metric)})")
        return Sheet(
            name=name,
            title=title,
            row_titles=tuple(map(self._title, self.row_levels)),
            columns=[tuple(map(self._column_heading, self.column_levels, c)) for c in self.columns],
            blocks=blocks,
            notes=notes(self.table, self.estimates, self.measurements),
        )

    def published(self, metric: str, row: Headings, column: Headings) -> str:
        figure = self.figures.get((metric, "/".join(row), "/".join(column)), "")
        if isinstance(figure, str):
            return figure
        # YAML has dropped the zero of 41.70; give it back, but round no published digit away.
        padded = f"{figure:.{self.table.decimals}f}"
        is_score = self.measurements.measures[metric].is_score
        return padded if is_score and float(padded) == figure else f"{figure:,}"

    def _label(self, *keys: str) -> str | None:
        labels = self.table.labels
        return next((worded(labels[key]) for key in keys if key in labels), None)

    def _title(self, level: Level) -> str:
        if not isinstance(level, str):
            return ""
        label = self._label(level)
        return level.replace("test_set", "test set") if label is None else label

    def _heading(self, level: Level, value: str) -> str:
        if (label := self._label(f"{level}={value}", value)) is not None:
            return label
        return self.measurements.measures[value].label if level == METRIC else value

    def _column_heading(self, level: Level, value: str) -> str:
        # Columns have no titles, and `3` or `true` says nothing by itself.
        heading = self._heading(level, value)
        bare = heading is value and re.fullmatch(r"[\d.,+-]+|true|false|null", value)
        if not bare or not isinstance(level, str):
            return heading
        name = self._label(level) or level.rpartition(".")[2]
        return WithLatex(f"{name}={value}", f"{escape(name)}={escape(value)}")

    def _order(self, level: Level) -> dict[str, int]:
        plan = self.measurements.plan
        if not isinstance(level, str):
            values = list(level)
        elif level == METRIC:
            values = list(self.table.metrics)
        else:
            values = [value for option in self.table.where for value in option.get(level, [])]
            values += plan.config.decodings if level == "decoding" else []
            values += (fields_of(result).get(level, ABSENT) for result in plan.results)
        return {value: index for index, value in enumerate(dict.fromkeys(values))}

    def _row(self, cell: Estimate) -> Headings:
        return _with_metric(self.row_levels, cell.row, cell.metric.name)

    def _column(self, cell: Estimate) -> Headings:
        return _with_metric(self.column_levels, cell.column, cell.metric.name)

    def _cell(self, cell: Estimate) -> Cell:
        def show(value: float) -> str:
            return cell.metric.format(value, self.table.decimals)

        timed = cell.metric.name == "decode_seconds"
        mark = "".join(self.letters.get(machine, "") for machine in cell.machines) if timed else ""
        interval = f"[{', '.join(map(show, cell.interval))}]" if cell.interval else ""
        test = ""
        if cell.against and cell.p_value is not None:
            gain = cell.value - cell.against.value
            mark = (
                (BETTER if cell.merit > cell.against.merit else WORSE)
                if cell.p_value < LEVEL
                else ""
            )
            test = f"{'−' if gain < 0 else '+'}{show(abs(gain))}, p = {cell.p_value:.3f}"
        varies = cell.metric.is_score or timed
        published = self.published(cell.metric.name, cell.row, cell.column)
        return Cell(
            value=show(cell.value),
            deviation=f"± {show(cell.deviation)}" if varies and cell.deviation is not None else "",
            mark=mark,
            interval=interval if self.table.interval else "",
            published=published and f"({published})",
            best=cell.best,
            test=test,
        )

    def _choice_rows(self) -> list[Row]:
        """A row for each axis of a choice of teacher, with the value that won in each column."""
        metric = self.table.metrics[0]
        winners: dict[str, dict[Headings, dict[str, None]]] = {}
        for cell in self.estimates if self.table.choices else []:
            for choice in filter(None, (result.choice for result in cell.results)):
                winner = self.measurements.winner(choice)
                for axis in choice.over:
                    values = winners.setdefault(axis, {}).setdefault(cell.column, {})
                    values[winner.axes.get(axis, ABSENT)] = None
        rows = []
        for axis, by_column in winners.items():
            cells = {}
            for column, values in by_column.items():
                published = self.published(metric, (axis,), column)
                cells[_with_metric(self.column_levels, column, metric)] = Cell(
                    ", ".join(values), published=published and f"({published})"
                )
            headings = (f"teacher's {self._title(axis)}", *[""] * len(self.row_levels))[
                : len(self.row_levels)
            ]
            rows.append(Row(headings, [cells.get(column, Cell()) for column in self.columns]))
        return rows


def level_names(levels: Sequence[Level], side: str) -> list[str]:
    """A name for each level but `metric`. Headings of the user's own are `row_1` and so on."""
    named = enumerate(without_metric(levels), start=1)
    return [level if isinstance(level, str) else f"{side}_{number}" for number, level in named]


def _with_metric(levels: list[Level], headings: Headings, metric: str) -> Headings:
    if METRIC not in levels:
        return headings
    at = levels.index(METRIC)
    return (*headings[:at], metric, *headings[at:])
