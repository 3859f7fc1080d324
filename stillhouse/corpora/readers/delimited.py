"""CSV and TSV files."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, tee
from pathlib import Path

from stillhouse.corpora.lines import Pair, file_lines
from stillhouse.corpora.readers.columns import FIX
from stillhouse.corpora.readers.rows import (
    HEAD_ROWS,
    Layout,
    Row,
    filled,
    layout_by_headings,
    layout_by_position,
    table_pairs,
)
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

_DELIMITERS = "\t,;|"
_EXCEL_HINT = re.compile(r"sep=.\s*")
_LOST_LETTERS = re.compile(r"(?=.*\?\?)[\W\d]+")
# What makes each kind of program put a cell of a TSV file in quotation marks.
_WRITERS = {
    "minimal": re.compile(r'["\t\r\n]'),
    "excel": re.compile(r'["\t\r\n,]'),
    "european excel": re.compile(r'["\t\r\n;]'),
    "all": re.compile(r"[^\d.]"),
}


def read(path: Path, origin: Origin) -> Iterator[Pair]:
    is_csv = ".csv" in map(str.lower, path.suffixes[-2:])
    tabs_quoted = _tabs_are_quoted(file_lines(path, origin.encoding))

    def rows(delimiter: str) -> Iterator[Row]:
        lines = file_lines(path, origin.encoding)
        if delimiter == "\t" and not tabs_quoted:
            return filled((number, line.split("\t")) for number, line in enumerate(lines, 1))
        return filled(_quoted_rows(lines, delimiter, path))

    heads = {delimiter: _head(rows(delimiter)) for delimiter in _DELIMITERS}
    if not heads["\t"]:
        return
    delimiter, layout = _choose_layout(heads, origin, path, is_csv)
    _check_letters_survived(heads[delimiter], layout, path)
    checked = _within_width(rows(delimiter), layout, delimiter, path)
    for _, pair in table_pairs(checked, layout, origin, str(path)):
        yield pair


class _BadQuotes(UserError):
    pass


def _quoted_rows(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[Row]:
    # The csv module would end a row at a stray carriage return.
    lines = (line.rstrip("\r\n").replace("\r", " ") + "\n" for line in lines)
    lines = ("\n" if _EXCEL_HINT.fullmatch(line) else line for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise _BadQuotes(
            f"{path}, line {number}: a quotation mark is out of place or never closed ({error}). "
            'In CSV, a cell with quotation marks is written "like ""this"" one".'
        ) from None


def _head(rows: Iterator[Row]) -> list[Row]:
    head: list[Row] = []
    with suppress(_BadQuotes):  # a wrong delimiter trips over quotes; the right one reports them
        head.extend(islice(rows, HEAD_ROWS))
    return head


def _choose_layout(
    heads: dict[str, list[Row]], origin: Origin, path: Path, is_csv: bool
) -> tuple[str, Layout]:
    """The delimiter that reveals the headings, or else the one that splits most rows."""
    split_rows = {d: {n for n, cells in head if len(cells) > 1} for d, head in heads.items()}
    splits = Counter({d: len(numbers) for d, numbers in split_rows.items()})
    # A likelier delimiter's row holds sentences, even if one lists `French, German, English, ...`.
    taken: set[int] = set()
    for delimiter, _ in splits.most_common():
        layout = layout_by_headings(heads[delimiter], origin, str(path))
        if layout and layout.start - 1 not in taken:
            return delimiter, layout
        if delimiter != ",":  # any text has commas, headings too
            taken |= split_rows[delimiter]
    (delimiter, most), (runner_up, next_most) = splits.most_common(2)
    if not most or 2 * splits["\t"] >= most or (splits["\t"] and not is_csv):
        delimiter = "\t"
    elif not is_csv:
        raise UserError(
            f"{path} has neither tabs nor headings. Give a table with both languages, or the "
            "prefix of two files with one each, such as `train` for "
            f"train.{origin.languages[0]} and train.{origin.languages[1]}."
        )
    elif most == next_most:
        raise UserError(
            f"{path}: either {delimiter!r} or {runner_up!r} could separate the columns. "
            "Add a first row that names their languages."
        )
    return delimiter, layout_by_position(heads[delimiter], origin, str(path))


def _check_letters_survived(head: list[Row], layout: Layout, path: Path) -> None:
    """Excel's plain CSV has a `?` for each letter that the computer's code page lacks."""
    for column in layout.columns:
        texts = [row[column] for n, row in head if n >= layout.start and column < len(row)]
        if 2 * sum(bool(_LOST_LETTERS.fullmatch(text)) for text in texts) > max(len(texts), 2):
            raise UserError(
                f"{path}: column {column + 1} holds question marks in place of letters, which were "
                "lost on saving. Save the original again as .xlsx or as CSV UTF-8."
            )


def _within_width(rows: Iterable[Row], layout: Layout, delimiter: str, path: Path) -> Iterator[Row]:
    for number, cells in rows:
        if number >= layout.start and "".join(cells[layout.width :]).strip():
            raise UserError(
                f"{path}, line {number} has {len(cells)} columns where {layout.width} were "
                f"expected. If a sentence holds {delimiter!r}, put it in quotation marks. {FIX}"
            )
        yield number, cells


def _tabs_are_quoted(lines: Iterable[str]) -> bool:
    """Whether a program added this TSV file's quotation marks, or they belong to the sentences.

    They were added if, all through the file, they stand just where a CSV writer puts them. Excel
    is only believed on further evidence: its line ends, or a quotation mark that it doubled.
    """
    parsed, written = tee(lines)
    reader = csv.reader(parsed, delimiter="\t", strict=True)
    writers = set(_WRITERS)
    lines_read, width = 0, 2
    bare_line_feeds = doubled = False
    try:
        for cells in reader:
            text = "".join(islice(written, reader.line_num - lines_read))
            lines_read, width = reader.line_num, max(width, len(cells))
            if writers == {"minimal"} and '"' not in text:  # most rows of most files
                continue
            bare_line_feeds |= text.endswith("\n") and not text.endswith("\r\n")
            doubled |= '"' in "".join(cells)
            writers = {writer for writer in writers if _could_write(writer, cells, text)}
            runs_on = any("\t" in cell and (len(cells) < width or "\n" in cell) for cell in cells)
            if runs_on or not writers:
                return False
    except csv.Error:
        return False
    return doubled or not bare_line_feeds or not writers <= {"excel", "european excel"}


def _could_write(writer: str, cells: list[str], text: str) -> bool:
    quoted = ['"' + cell.replace('"', '""') + '"' for cell in cells]
    needs_quotes = _WRITERS[writer].search
    if writer == "all":  # some quote numbers and empty cells too, and some do not
        return all(q in text for cell, q in zip(cells, quoted, strict=True) if needs_quotes(cell))
    row = [q if needs_quotes(cell) else cell for cell, q in zip(cells, quoted, strict=True)]
    return "\t".join(row) == text.rstrip("\r\n")
