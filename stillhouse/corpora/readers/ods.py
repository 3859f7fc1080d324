"""OpenDocument spreadsheets. Their XML is streamed, so that repeated empty cells cost nothing."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from lxml import etree

from stillhouse.corpora.lines import Row
from stillhouse.corpora.readers.rows import UNSAVED_FORMULA, Cells
from stillhouse.corpora.readers.sheets import (
    MAX_COLUMNS,
    Extent,
    is_wanted,
    open_workbook,
    sheet_pairs,
)
from stillhouse.corpora.settings import Origin

_TABLE, _STYLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{n}:1.0}}" for n in ("table", "style"))
_ROW_SIZE = 500  # bytes, as a row's XML takes


def read(path: Path, origin: Origin) -> Iterator[Row]:
    with open_workbook(path) as file, zipfile.ZipFile(file).open("content.xml") as content:
        sheets = {
            title: rows if is_wanted(title, visible, origin) else None
            for title, visible, rows in _sheets(content, Extent(path))
        }
    return sheet_pairs(sheets, origin, path)


def _sheets(content: IO[bytes], extent: Extent) -> Iterator[tuple[str, bool, list[Cells]]]:
    tags = f"{_STYLE}table-properties", f"{_TABLE}table", f"{_TABLE}table-row"
    rows: list[Cells] = []
    hidden_styles, count = set(), 0
    for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
        if element.tag == tags[0]:
            if element.get(f"{_TABLE}display") == "false":
                hidden_styles.add(element.getparent().get(f"{_STYLE}name"))
        elif element.tag == tags[1]:
            visible = element.get(f"{_TABLE}style-name", "") not in hidden_styles
            yield element.get(f"{_TABLE}name", ""), visible, rows
            rows, count = [], 0
        else:
            times = _repeats(element, "rows")
            if cells := _cells(element):
                extent.add(count + times, times * (_ROW_SIZE + sum(map(len, cells))))
                rows += ((count + n + 1, cells) for n in range(times))
            count += times
            element.clear()


def _repeats(element: Any, of: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{of}-repeated", 1)), 1)


def _cells(row: Any) -> list[str]:
    """As they are shown, up to the last that is filled."""
    cells: list[str] = []
    column = 0
    for cell in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
        end = min(column + _repeats(cell, "columns"), MAX_COLUMNS)
        for gap in cell.iter("{*}s", "{*}tab", "{*}line-break"):
            gap.text = " "
        text = " ".join("".join(part.itertext()) for part in cell.iterchildren("{*}p", "{*}h"))
        if not len(cell) and len(cell.attrib) == 1 and cell.get(f"{_TABLE}formula"):
            text = UNSAVED_FORMULA
        if text.strip():
            cells += [""] * (column - len(cells)) + [text] * (end - column)
        column = end
    return cells
