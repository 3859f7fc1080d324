"""Pairs from the rows of a table, whatever file it was in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from stillhouse.corpora.columns import (
    Columns,
    find_columns,
    looks_like_headings,
    missing_columns,
    numbered_columns,
)
from stillhouse.corpora.lines import Pair, sentence
from stillhouse.corpora.settings import Origin

Row = tuple[int, list[str]]  # its number in the file, and its cells

HEAD_ROWS = 50  # the headings must be among the first of these that are not empty


@dataclass(frozen=True)
class Layout:
    columns: Columns
    width: int
    start: int  # the number of the first row below the titles and headings
    headings: Pair | None = None

    def pairs(self, rows: Iterable[Row]) -> Iterator[tuple[int, Pair]]:
        """Leaves out titles, headings (also where they are repeated) and empty rows."""
        for number, cells in rows:
            pair = _pair(cells, self.columns)
            if number >= self.start and any(pair) and pair != self.headings:
                yield number, pair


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
