"""Excel workbooks."""

import datetime
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from stillhouse.corpora.lines import Row
from stillhouse.corpora.readers.rows import UNSAVED_FORMULA, Cells, filled
from stillhouse.corpora.readers.sheets import (
    MAX_COLUMNS,
    Extent,
    is_wanted,
    open_workbook,
    sheet_pairs,
)
from stillhouse.corpora.settings import Origin

_SKIPPED_ROWS = 4096  # how many empty rows are counted at a time

# They are about styles and drawings that would be lost on saving.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read(path: Path, origin: Origin) -> Iterator[Row]:
    sheets: dict[str, list[Cells] | None] = {}
    with open_workbook(path) as file, _opened(file, results=True) as workbook:
        extent = Extent(path)
        for sheet in workbook.worksheets:
            wanted = is_wanted(sheet.title, sheet.sheet_state == "visible", origin)
            sheets[sheet.title] = _rows(file, sheet, extent) if wanted else None
    return sheet_pairs(sheets, origin, path)


def _opened(file: IO[bytes], results: bool) -> closing[Any]:
    return closing(openpyxl.load_workbook(file, read_only=True, data_only=results))


def _rows(file: IO[bytes], sheet: Any, extent: Extent) -> list[Cells]:
    rows, blanks = {}, set[tuple[int, int]]()
    for number, cells in _cells(sheet, extent):
        rows[number] = [_text(cell) for cell in cells]
        blanks.update((number, column) for column, cell in enumerate(cells) if _is_blank(cell))
    if blanks:  # openpyxl gives either results or formulas, so this takes a second pass
        with _opened(file, results=False) as workbook:
            for number, cells in _cells(workbook[sheet.title], extent):
                for column, cell in enumerate(cells):
                    if cell.data_type == "f" and (number, column) in blanks:
                        rows[number][column] = UNSAVED_FORMULA
    return list(filled(rows.items()))


def _is_blank(cell: Any) -> bool:
    """Programs that calculate nothing store no result, or 0. An empty text has the type `str`."""
    return cell is not EMPTY_CELL and cell.data_type == "n" and not cell.value


def _cells(sheet: Any, extent: Extent) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut rows off
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if cells:
            extent.add(number, len(cells))
            yield number, cells[:MAX_COLUMNS]
        elif not number % _SKIPPED_ROWS:
            extent.add(number, 4 * _SKIPPED_ROWS)


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            # An escape stands for a UTF-16 unit, so an emoji takes two.
            return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        case bool():
            return str(value).upper()
        case int() | float():
            return f"{value * 100:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
        case datetime.datetime() | datetime.time():
            # How Excel shows these depends on the computer, so they are given in ISO form.
            return str(value).removesuffix(" 00:00:00").removesuffix(":00")
    return str(value)
