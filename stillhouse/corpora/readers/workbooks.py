"""Excel workbooks."""

import datetime
import logging
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from stillhouse.corpora.lines import Pair, check_length, check_size, open_bytes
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

log = logging.getLogger(__name__)

# openpyxl has no error of its own for a damaged file. XML's errors are kinds of SyntaxError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, TypeError, ValueError)

# They are about styles and drawings that would be lost on saving.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read(path: Path, origin: Origin) -> Iterator[Pair]:
    with open_bytes(path) as file:
        try:
            members = zipfile.ZipFile(file).infolist()
            check_size(path, sum(member.file_size for member in members), path.stat().st_size)
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
                for sheet, layout in _layouts(_sheets(workbook, origin, path), origin, path):
                    yield from _pairs(file, sheet, layout, origin, _where(path, sheet))
        except UserError:
            raise
        except _DAMAGE as error:
            raise UserError(
                f"{path} cannot be opened as an Excel workbook ({error}). "
                "Save it again as .xlsx, without a password."
            ) from None


def _sheets(workbook: Any, origin: Origin, path: Path) -> list[Any]:
    if origin.sheet is None:
        return [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    wanted = origin.sheet.strip().casefold()
    if found := [s for s in workbook.worksheets if s.title.strip().casefold() == wanted]:
        return found
    raise UserError(
        f"{path} has no sheet {origin.sheet!r}. Set `sheet` to one of {workbook.sheetnames}."
    )


def _layouts(sheets: list[Any], origin: Origin, path: Path) -> list[tuple[Any, Layout]]:
    heads = {s: head for s in sheets if (head := list(islice(_rows(_cells(s)), HEAD_ROWS)))}
    layouts = {s: layout_by_headings(head, origin, _where(path, s)) for s, head in heads.items()}
    if not any(layouts.values()):
        if len(heads) > 1:
            raise UserError(
                f"{path}: none of the sheets {[sheet.title for sheet in heads]} has headings for "
                f"{' and '.join(origin.columns or origin.languages)}. Add them, or choose a sheet "
                "with `sheet` (or --sheet) and its columns with `columns`."
            )
        layouts = {
            s: layout_by_position(head, origin, _where(path, s)) for s, head in heads.items()
        }
    for sheet, layout in layouts.items():
        if not layout:
            log.warning("%s is left out: its headings lack a language", _where(path, sheet))
    return [(sheet, layout) for sheet, layout in layouts.items() if layout]


def _pairs(
    file: IO[bytes], sheet: Any, layout: Layout, origin: Origin, where: str
) -> Iterator[Pair]:
    doubtful: set[tuple[int, int]] = set()

    def noted_cells() -> Iterator[tuple[int, Any]]:
        for number, cells in _cells(sheet):
            for column in layout.columns:
                if number >= layout.start and column < len(cells) and _is_blank(cells[column]):
                    doubtful.add((number, column))
            yield number, cells

    for number, pair in table_pairs(_rows(noted_cells()), layout, origin, where):
        for text in pair:
            check_length(text, f"{where}, row {number}")
        yield pair
    if doubtful:
        _refuse_formulas(file, sheet.title, doubtful, where)


def _is_blank(cell: Any) -> bool:
    """Programs that calculate nothing store no result, or 0. An empty text has the type `str`."""
    return cell is not EMPTY_CELL and cell.data_type == "n" and not cell.value


def _refuse_formulas(file: IO[bytes], title: str, places: set[tuple[int, int]], where: str) -> None:
    # openpyxl gives either results or formulas, so this takes a second pass.
    with closing(openpyxl.load_workbook(file, read_only=True)) as workbook:
        for number, cells in _cells(workbook[title]):
            for column, cell in enumerate(cells):
                if cell.data_type == "f" and (number, column) in places:
                    raise UserError(
                        f"{where}, cell {cell.coordinate} holds a formula with no saved text. "
                        "Calculate and save the workbook in a spreadsheet program, empty the cell, "
                        "or type an apostrophe before a sentence that starts with `=`."
                    )


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut rows off
    return enumerate(sheet.iter_rows(), 1)


def _rows(rows: Iterable[tuple[int, Any]]) -> Iterator[Row]:
    return filled((number, [_text(cell) for cell in cells]) for number, cells in rows)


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


def _where(path: Path, sheet: Any) -> str:
    return f"{path}, sheet {sheet.title!r}"
