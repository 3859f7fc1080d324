"""Tables in text files: CSV, TSV, and the ` ||| ` lines of word aligners."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from pathlib import Path

from stillhouse.corpora.lines import Row, check_length, file_lines, open_bytes
from stillhouse.corpora.readers.rows import HEAD_ROWS, Cells, filled, find_headings, table_pairs
from stillhouse.corpora.readers.unread import check_opening
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

_TAB, _BARS = "\t", " ||| "
_EXCEL_HINT = re.compile(r"sep=.\s*")
_OPENED = re.compile(r'"(?:[^"\t]|"")*+')
_CLOSED = re.compile(rf'{_OPENED.pattern}"(?![^\t\r\n])')


def read(path: Path, origin: Origin) -> Iterator[Row]:
    with open_bytes(path) as file:
        check_opening(path, file.read(200))
    lines = file_lines(path, origin.encoding)
    if not "".join(head := list(islice(lines, 20 * HEAD_ROWS))).strip():
        return iter(())
    separator, quoted = _dialect(head, origin, path)
    rows = _rows(chain(head, lines), separator, quoted, path)
    return table_pairs(rows, origin, str(path), split_by=separator)


def _dialect(lines: list[str], origin: Origin, path: Path) -> tuple[str, bool]:
    """The separator, and whether cells are quoted by the rules of CSV."""
    suffixes = set(map(str.lower, path.suffixes[-2:]))
    heads: dict[str, list[Cells]] = {separator: [] for separator in (_TAB, _BARS, *";,|")}
    for separator, head in heads.items():
        plain = separator in (_TAB, _BARS)
        with suppress(UserError):  # a wrong separator trips over quotes; the right one reports them
            head.extend(islice(_rows(lines, separator, not plain, path), HEAD_ROWS))
        bare = [(number, [cell.strip('"') for cell in cells]) for number, cells in head]
        if (headings := find_headings(bare, origin, str(path))) and _fits(head[headings[0] :]):
            quoted = separator == _TAB and bare[headings[0]] != head[headings[0]]
            return separator, quoted or not plain
        if plain and _fits(head):
            even = all(len(cells) == len(head[0][1]) and cells[0] for _, cells in head)
            if not even and suffixes.isdisjoint((".tsv", ".tab", ".txt", ".csv")):
                raise UserError(f"{path} is in an unknown format. If it is a table, name it .tsv.")
            cells = (cell for _, row in head[:2] for cell in row if not cell.isdecimal())
            return separator, len(head) > 1 and all(map(_CLOSED.fullmatch, cells))
    fitting = [s for s in ";,|" if ".csv" in suffixes and _fits(heads[s], evenly=True)]
    if len(fitting) > 1:
        raise UserError(
            f"{path}: either {fitting[0]!r} or {fitting[1]!r} could separate the columns. "
            "Add a first row that names their languages."
        )
    if not fitting:
        raise UserError(
            f"{path} is in an unknown format: it is no table with headings or even columns. For "
            "two files with a language each, give their prefix, or both as `source` and `target`."
        )
    return fitting[0], True


def _fits(rows: list[Cells], evenly: bool = False) -> bool:
    widths = [len(cells) for _, cells in rows if len(cells) > 1]
    return 2 * len(widths) >= max(len(rows), 1) and not (evenly and len(set(widths)) > 1)


def _rows(lines: Iterable[str], separator: str, quoted: bool, path: Path) -> Iterator[Cells]:
    if quoted:
        return filled(_csv_rows(lines, separator, path))
    if separator == _TAB:
        return filled(_tab_rows(enumerate(lines, 1), path))
    return filled(
        (number, f" {line.strip()} ".split(_BARS)) for number, line in enumerate(lines, 1)
    )


def _csv_rows(lines: Iterable[str], separator: str, path: Path) -> Iterator[Cells]:
    # The csv module would end a row at a stray carriage return.
    lines = (line.rstrip("\r\n").replace("\r", " ") + "\n" for line in lines)
    lines = ("\n" if _EXCEL_HINT.fullmatch(line) else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {number}: a quotation mark is out of place or never closed ({error}). "
            'In CSV, a cell with quotation marks is written "like ""this"" one".'
        ) from None


def _tab_rows(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[Cells]:
    """Quotation marks belong to the sentence, unless a program had a reason to add them."""
    tabs = 1
    while row := next(lines, None):
        number, text = row
        while '"' in text and _OPENED.fullmatch(cell := text.rpartition(_TAB)[2]):
            lines, ahead = tee(lines)
            more = [line for _, line in islice(ahead, HEAD_ROWS)]
            closed = _CLOSED.match(cell + "".join(more))
            if not closed or text.count(_TAB) == more[0].count(_TAB) == tabs:
                break
            text += "".join(line for _, line in islice(lines, closed[0].count(text[-1])))
            check_length(text, f"{path}, line {number}")
        cells = text.rstrip("\r\n").split(_TAB)
        if '"' in text:
            # Excel also quotes for a comma or a semicolon, and ends its lines as Windows does.
            spoken = all(cell.startswith('"') for cell in cells) and not text.endswith("\r\n")
            reasons = set('"\r\n' if spoken else '"\r\n,;')
            cells = [
                c[1:-1].replace('""', '"') if _CLOSED.fullmatch(c) and reasons & {*c[1:-1]} else c
                for c in cells
            ]
        tabs = len(cells) - 1 or tabs
        yield number, cells
