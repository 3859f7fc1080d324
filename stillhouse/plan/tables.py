"""Which results a table shows, and in which cell. Nothing here reads a file."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import product

from stillhouse.config.tables import Condition, Level, Table
from stillhouse.errors import UserError
from stillhouse.plan.plan import Result
from stillhouse.plan.reverses import SUFFIX
from stillhouse.plan.steps import Export

ABSENT = "-"  # the value of an axis that a system does not have
METRIC = "metric"
FIELDS = ("system", "family", "decoding", "test_set", "seed")
TERMINAL_WIDTH = 112

Headings = tuple[str, ...]
Place = tuple[Headings, Headings]  # row and column, without the metric


def fields_of(result: Result) -> dict[str, str]:
    seed = "+".join(map(str, result.seeds))
    values = (result.system.name, result.system.family, result.decoding, result.test_set, seed)
    axes = {apart(axis, (*FIELDS, METRIC)): label for axis, label in result.system.axes.items()}
    return axes | dict(zip(FIELDS, values, strict=True))


def apart(axis: str, taken: Container[str]) -> str:
    """An axis may have any name, also that of a field or a column."""
    return f"grid.{axis}" if axis in taken else axis


def meets(fields: dict[str, str], condition: Condition) -> bool:
    return all(fields.get(name, ABSENT) in values for name, values in condition.items())


def without_metric(levels: Sequence[Level]) -> list[Level]:
    return [level for level in levels if level != METRIC]


def baseline_condition(table: Table) -> Condition | None:
    return {"system": [table.baseline]} if isinstance(table.baseline, str) else table.baseline


def select(table: Table, results: Sequence[Result]) -> list[Result]:
    return [result for result in results if _places(table, result)]


def arrange(table: Table, results: Sequence[Result]) -> dict[Place, list[Result]]:
    cells = defaultdict(list)
    for result in results:
        for place in _places(table, result):
            cells[place].append(result)
    return dict(cells)


def averaged_values(table: Table, result: Result) -> Headings:
    fields = fields_of(result)
    return tuple(fields.get(name, ABSENT) for name in table.average)


def published_figures(table: Table) -> dict[tuple[str, str, str], float | str]:
    """By metric, row and column."""
    return {
        (metric, row, column): figure
        for metric, published in table.published.items()
        for row, figures in published.rows.items()
        for column, figure in zip(published.columns, figures, strict=True)
        if figure is not None
    }


def unplaced_figures(table: Table, results: Sequence[Result]) -> list[tuple[str, str, str]]:
    """Published figures for cells that the table lacks, as when a grid has been cut down."""
    known = set()
    for (row, column), members in arrange(table, results).items():
        choices = [r.choice for r in members if r.choice and table.choices]
        rows = ["/".join(row), *(axis for choice in choices for axis in choice.over)]
        known |= {(name, "/".join(column)) for name in rows}
    return [key for key in published_figures(table) if key[1:] not in known]


def check(table: Table, results: Sequence[Result]) -> None:
    """Refuses a table that could not be built, or that would average unlike results."""
    _check_names(table, results)
    cells = arrange(table, results)
    if not cells:
        raise UserError("no result meets all its conditions together; loosen `where`")
    for place, members in cells.items():
        _check_cell(table, place, members)
    baseline = baseline_condition(table)
    if baseline and not any(is_baseline(table, members) for members in cells.values()):
        raise UserError("`baseline` matches none of its cells; name a system that the table shows")


def is_baseline(table: Table, members: Sequence[Result]) -> bool:
    condition = baseline_condition(table)
    return bool(condition) and all(meets(fields_of(r), condition or {}) for r in members)


def laid_out(table: Table, results: Sequence[Result]) -> Table:
    """With decodings as columns, a system from outside would stand in a column of its own."""
    if {"rows", "columns"} & table.model_fields_set or not _any_given(select(table, results)):
        return table
    return table.model_copy(update={"rows": ["system", "decoding"], "columns": []})


def default_tables(results: Sequence[Result], own_metrics: Sequence[str] = ()) -> dict[str, Table]:
    systems = [result.system.name for result in results]
    base = "baseline" if "baseline" in systems else systems[0]
    family = results[systems.index(base)].system.family
    twin = {base.replace(family, family + SUFFIX, 1)}.intersection(systems)
    decodings = list(dict.fromkeys(r.decoding for r in results if not _is_exported(r)))
    by_test_set = ["test_set"] if len({result.test_set for result in results}) > 1 else []
    side_by_side = bool(decodings) and _width(results, len(decodings)) <= TERMINAL_WIDTH
    side_by_side = side_by_side and not _any_given(results)
    main = {
        "title": "Translation quality",
        "where": {"decoding": decodings} if decodings else {},
        "rows": [*by_test_set, *([METRIC, "system"] if side_by_side else ["system", "decoding"])],
        "columns": ["decoding"] if side_by_side else [],
        "metrics": ["bleu", "chrf", *own_metrics],
        "best": "table",
        "baseline": {"system": [base, *twin]} if twin else base,
    }
    cost = {
        "title": "Size, speed and quality",
        "rows": [*by_test_set, "system", "decoding"],
        "columns": [],
        "metrics": ["parameters", "size", "decode_seconds", "bleu", "chrf"],
        "interval": False,
    }
    return {"main": Table.model_validate(main), "cost": Table.model_validate(cost)}


def _width(results: Sequence[Result], decodings: int) -> int:
    """About how wide the main table's Markdown is with its decodings side by side."""
    several_seeds = len({result.seeds for result in results}) > 1
    cell = "| **34.6** ± 0.1 ↑ [33.0, 36.2] " if several_seeds else "| **34.6** ↑ [33.0, 36.2] "
    test_sets = {result.test_set for result in results}
    headings = len("| metric | |") + max(len(result.system.name) for result in results)
    if len(test_sets) > 1:
        headings += 3 + max(len("test set"), *map(len, test_sets))
    return headings + decodings * len(cell)


def _any_given(results: Sequence[Result]) -> bool:
    return any(not result.scores[0].translation.models for result in results)


def _is_exported(result: Result) -> bool:
    return any(isinstance(model, Export) for model in result.scores[0].translation.models)


def _places(table: Table, result: Result) -> list[Place]:
    fields = fields_of(result)
    if not any(meets(fields, condition) for condition in table.where):
        return []
    rows, columns = (
        product(*(_headings(level, fields) for level in without_metric(levels)))
        for levels in (table.rows, table.columns)
    )
    return list(product(rows, columns))


def _headings(level: Level, fields: dict[str, str]) -> list[str]:
    if isinstance(level, str):
        return [fields.get(level, ABSENT)]
    return [name for name, options in level.items() if any(meets(fields, c) for c in options)]


def _conditions(table: Table) -> Iterator[Condition]:
    yield from table.where
    yield baseline_condition(table) or {}
    for level in [*table.rows, *table.columns]:
        if isinstance(level, dict):
            for options in level.values():
                yield from options


def _check_names(table: Table, results: Sequence[Result]) -> None:
    known: dict[str, dict[str, None]] = defaultdict(dict)  # values by field, in order
    for result in results:
        for name, value in fields_of(result).items():
            known[name][value] = None
    levels = without_metric([*table.rows, *table.columns])
    named = [*(level for level in levels if isinstance(level, str)), *table.average]
    for name in [*named, *(name for condition in _conditions(table) for name in condition)]:
        if name not in known:
            raise UserError(f"`{name}` is not a field; use one of {_some(list(known))}")
    for condition in _conditions(table):
        for name, values in condition.items():
            for value in values:
                if value != ABSENT and value not in known[name]:
                    raise UserError(
                        f"no result has {name} `{value}`; use one of {_some(list(known[name]))}"
                    )


def _check_cell(table: Table, place: Place, members: Sequence[Result]) -> None:
    first: dict[Headings, dict[str, str]] = {}
    for result in members:
        fields = fields_of(result)
        other = first.setdefault(averaged_values(table, result), fields)
        differing = [n for n in other | fields if n != "seed" and other.get(n) != fields.get(n)]
        if differing:
            # The system's name differs whenever an axis does, and says less.
            telling = [name for name in differing if name != "system"] or differing
            raise UserError(
                f"the cell `{'/'.join(place[0] + place[1])}` would hold results that differ in "
                f"{', '.join(telling)}; add that to `rows`, `columns`, `where` or `average`"
            )
    if len({(averaged_values(table, result), result.seeds) for result in members}) < len(members):
        raise UserError(
            f"two decodings of one system are called `{members[0].decoding}`; rename one"
        )


def _some(names: list[str]) -> str:
    return ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
