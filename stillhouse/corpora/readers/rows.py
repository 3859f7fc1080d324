"""Pairs from the rows of a table, whatever file it was in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from stillhouse.corpora.lines import Pair, sentence
from stillhouse.corpora.readers.columns import (
    Columns,
    find_columns,
    heading_words,
    looks_like_headings,
    missing_columns,
    numbered_columns,
)
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

Row = tuple[int, list[str]]  # its number in the file, and its cells

HEAD_ROWS = 50  # the headings must be among the first of these that are not empty

_ERROR_VALUES = {
    "#CALC!", "#DIV/0!", "#ERROR!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!",
    "#VALUE!",
}  # fmt: skip


@dataclass(frozen=True)
class Layout:
    columns: Columns
    width: int
    start: int  # the number of the first row below the titles and headings
    headings: Pair | None = None


def table_pairs(
    rows: Iterable[Row], layout: Layout, origin: Origin, where: str
) -> Iterator[tuple[int, Pair]]:
    """Leaves out titles, headings and empty rows. Later headings hold for the rows below them."""
    # Looking for headings is slow, so only the rows with one of these words are tried.
    words = heading_words(origin, layout.headings or ())
    for number, cells in rows:
        pair = _pair(cells, layout.columns)
        if number < layout.start:
            if number < layout.start - 1 and _could_be_a_pair(pair, origin, where):
                raise UserError(
                    f"{where}, row {number} could be a title or a pair: it fills both columns, but "
                    f"is above the headings in row {layout.start - 1}. Delete the titles, or move "
                    "the headings above the first pair."
                )
        elif not words.isdisjoint(map(str.casefold, pair)) and (
            later := _layout_below((number, cells), origin, where)
        ):
            if not layout.headings and later.columns != layout.columns:
                raise UserError(
                    f"{where}, row {number}: these headings do not fit the order taken for the "
                    "rows above, source and then target. Give those rows headings too."
                )
            layout = later
        elif errors := _ERROR_VALUES.intersection(pair):
            raise UserError(
                f"{where}, row {number} holds the spreadsheet error {min(errors)} in place of a "
                "sentence. Empty the cell, or type the sentence after an apostrophe so that it is "
                "not taken as a formula."
            )
        elif any(pair) and pair != layout.headings:
            yield number, pair


def _could_be_a_pair(cells: Pair, origin: Origin, where: str) -> bool:
    is_label = cells[0].endswith(":") != cells[1].endswith(":")  # `Client:` and a name
    if is_label or not all(cells):
        return False
    return not (looks_like_headings(cells, origin) or find_columns(cells, origin, where))


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def layout_by_headings(head: Sequence[Row], origin: Origin, where: str) -> Layout | None:
    for index, row in enumerate(head):
        if layout := _layout_below(row, origin, where):
            # Headings may take two rows: `Source` and `Target`, with their languages below.
            lower = _layout_below(head[index + 1], origin, where) if head[index + 1 :] else None
            return lower if lower and {*lower.columns} == {*layout.columns} else layout
    return None


def _layout_below(headings: Row, origin: Origin, where: str) -> Layout | None:
    number, cells = headings
    if numbers := numbered_columns(origin):
        # The numbers decide; a row of headings is only looked for to be left out.
        columns = numbers if find_columns(_pair(cells, numbers), origin, where) else None
    else:
        columns = find_columns(cells, origin, where)
    return columns and Layout(columns, len(cells), number + 1, _pair(cells, columns))


def layout_by_position(head: Sequence[Row], origin: Origin, where: str) -> Layout:
    """For a table without headings: the numbered columns, or else the only two."""
    head = list(dropwhile(lambda row: len(row[1]) == 1, head)) or head  # titles and comments
    start = head[0][0]
    first = next((cells for _, cells in head if sum(map(bool, cells)) > 1), head[0][1])
    used = sorted({i for _, cells in head for i, cell in enumerate(cells) if cell.strip()})
    if numbers := numbered_columns(origin):
        if set(numbers) <= set(used):
            return Layout(numbers, max(len(first), max(numbers) + 1), start)
    elif len(used) == 2 and not origin.columns and not looks_like_headings(first, origin):
        return Layout((used[0], used[1]), used[1] + 1, start)
    raise missing_columns(where, first, origin)


def _pair(cells: Sequence[str], columns: Columns) -> Pair:
    source, target = (sentence(cells[column]) if column < len(cells) else "" for column in columns)
    return source, target
