"""Pairs from the rows of a table, whatever file it was in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from stillhouse.corpora.lines import Pair, Row, sentence
from stillhouse.corpora.readers import columns as naming
from stillhouse.corpora.readers.columns import FIX, Columns, direction, find_columns, is_language
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

Cells = tuple[int, list[str]]  # a row's number in the file, and its cells

HEAD_ROWS = 50  # the headings must be among the first of these that are not empty
UNSAVED_FORMULA = "#FORMULA!"
_ERROR_VALUES = re.compile(r"#(N/A|NAME\?|(CALC|DIV/0|ERROR|FORMULA|NULL|NUM|REF|SPILL|VALUE)!)")
_ID_OR_CREDIT = re.compile(r"[!-~]*\d[!-~]*$|[\W\d]*$|https?:|CC[- ]?(BY|0)|©|Attribution:", re.I)
_LOST_LETTERS = re.compile(r"(?=.*\?\?)[\W\d]+")


def table_pairs(
    rows: Iterator[Cells], origin: Origin, where: str, split_by: str = ""
) -> Iterator[Row]:
    """Leaves out titles and headings. Later headings hold for the rows below them."""
    head = list(islice(rows, HEAD_ROWS))
    if found := find_headings(head, origin, where):
        (start, columns), codes = found, None
        headings, width = _pair(head[start][1], columns), len(head[start][1])
        for number, cells in head[:start]:
            if _could_be_a_pair(_pair(cells, columns), origin):
                raise UserError(
                    f"{where}, row {number} could be a title or a pair: it fills both columns, but "
                    f"is above the headings in row {head[start][0]}. Delete the titles, or move "
                    "the headings above the first pair."
                )
    else:
        start = next((index for index, row in enumerate(head) if len(row[1]) > 1), 0)
        columns, codes = _without_headings(head[start:], origin, where)
        headings, width = None, max(len(head[start][1]), max(columns) + 1)
    _check_letters_survived(head[start:], columns, where)
    # Looking for headings is slow, so below the first rows only those with these words are tried.
    words = set(map(str.casefold, headings or ())).union(*_our_names(origin))
    for index, (number, cells) in enumerate(chain(head[start:], rows)):
        pair = _pair(cells, columns)
        may_head = (index == 1 and len(cells) == 2) or not words.isdisjoint(map(str.casefold, pair))
        if may_head and not codes and (later := _named_columns(cells, origin, where)):
            if not headings and later != columns:
                raise UserError(
                    f"{where}, row {number}: these headings do not fit the order taken for the "
                    "rows above, source and then target. Give those rows headings too."
                )
            columns, headings, width = later, _pair(cells, later), max(len(cells), width)
        elif split_by and "".join(cells[width:]).strip():
            raise UserError(
                f"{where}, line {number} has {len(cells)} columns where {width} were "
                f"expected. If a sentence holds {split_by!r}, put it in quotation marks. {FIX}"
            )
        elif error := next(filter(_ERROR_VALUES.fullmatch, pair), None):
            fault = "a formula with no saved text" if error == UNSAVED_FORMULA else error
            raise UserError(
                f"{where}, row {number} holds {fault} in place of a sentence. Calculate and save "
                "the sheet, empty the cell, or type an apostrophe before the sentence."
            )
        elif any(pair) and pair != headings:
            if codes and direction(*_pair(cells, codes), origin, f"{where}, row {number}")[0]:
                pair = pair[::-1]
            yield where, number, pair


def filled(rows: Iterable[Cells]) -> Iterator[Cells]:
    return (row for row in rows if "".join(row[1]).strip())


def is_text(cell: str) -> bool:
    """Not a number, an id, a language code or a credit."""
    cell = cell.strip()
    return not (_ID_OR_CREDIT.match(cell[:200]) or (cell[:2].islower() and is_language(cell)))


def find_headings(head: Sequence[Cells], origin: Origin, where: str) -> tuple[int, Columns] | None:
    """Their index in `head`, and the columns that they name."""
    titles_only = True
    for index, (_, cells) in enumerate(head):
        below = head[index + 1 :]
        may_lack_a_name = titles_only and below and not {*cells} & {*below[0][1]} - {""}
        if columns := _named_columns(cells, origin, where, below if may_lack_a_name else ()):
            same = any({*_pair(row, columns)} == {*_pair(cells, columns)} for _, row in below[:1])
            return None if same and len(cells) > 3 else (index, columns)  # each row has the codes
        titles_only &= sum(bool(c.strip()) and not c.strip().endswith(":") for c in cells) < 2
    return None


def _named_columns(
    cells: list[str], origin: Origin, where: str, below: Sequence[Cells] = ()
) -> Columns | None:
    if numbers := naming.numbered_columns(origin):  # headings are then only to be left out
        return numbers if find_columns(_pair(cells, numbers), origin, where) else None
    return find_columns(cells, origin, where, _text_columns(below))


def _text_columns(rows: Sequence[Cells]) -> set[int]:
    return {column for _, cells in rows for column, cell in enumerate(cells) if is_text(cell)}


def _without_headings(
    head: Sequence[Cells], origin: Origin, where: str
) -> tuple[Columns, Columns | None]:
    """The two columns of text, and those with their language codes, if there are two."""
    head = [row for row in head if sum(map(bool, row[1])) > 1] or head
    first, texts = head[0][1], sorted(_text_columns(head))
    numbers = naming.numbered_columns(origin)
    if numbers and any(max(numbers) < len(cells) for _, cells in head):
        return numbers, None
    if len(texts) == 2 and not origin.columns:
        columns = texts[0], texts[1]
        if not _like_headings(_pair(first, columns), origin):
            codes = [i for i, cell in enumerate(first) if i not in texts and is_language(cell)]
            return columns, (codes[0], codes[1]) if len(codes) == 2 else None
    raise naming.missing_columns(where, first, origin)


def _like_headings(pair: Pair, origin: Origin) -> bool:
    """A sentence and its translation mention the same language, and headings mention one each."""
    ours = _our_names(origin)
    first, second = (
        {n for n in (0, 1) for w in ours[n] if w == key or (len(w) > 3 and w in key)}
        for key in map(str.casefold, pair)
    )
    if first & second:
        return False
    return bool(first and second) or (pair[0] != pair[1] and all(map(is_language, pair)))


def _our_names(origin: Origin) -> list[set[str]]:
    return [naming.names_of(code, origin.languages) for code in origin.languages]


def _could_be_a_pair(pair: Pair, origin: Origin) -> bool:
    is_label = pair[0].endswith(":") != pair[1].endswith(":")  # `Client:` and a name
    return all(pair) and not is_label and not _like_headings(pair, origin)


def _check_letters_survived(head: Sequence[Cells], columns: Columns, where: str) -> None:
    """Excel's plain CSV has a `?` for each letter that the computer's code page lacks."""
    for column in columns:
        texts = [cells[column] for _, cells in head[1:] if column < len(cells)]
        if 2 * sum(bool(_LOST_LETTERS.fullmatch(text)) for text in texts) > max(len(texts), 2):
            raise UserError(
                f"{where}: column {column + 1} holds question marks in place of letters, which "
                "were lost on saving. Save the original again as .xlsx or as CSV UTF-8."
            )


def _pair(cells: Sequence[str], columns: Columns) -> Pair:
    source, target = (sentence(cells[column]) if column < len(cells) else "" for column in columns)
    return source, target
