"""Excel workbooks."""

import datetime
import logging
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from stillhouse.corpora.lines import Pair, check_length, check_size, open_bytes
from stillhouse.corpora.rows import (
    HEAD_ROWS,
    Layout,
    Row,
    filled,
    layout_by_headings,
    layout_by_position,
)
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

log = logging.getLogger(__name__)

_ERROR_VALUES = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
# openpyxl has no error of its own for a damaged file. XML's errors are kinds of SyntaxError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, TypeError, ValueError)

# They are about styles and drawings that would be lost on saving.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read_workbook(path: Path, origin: Origin) -> Iterator[Pair]:
    with open_bytes(path) as file:
        try:
            members = zipfile.ZipFile(file).infolist()
            check_size(path, sum(member.file_size for member in members), path.stat().st_size)
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
                for sheet, layout in _layouts(_sheets(workbook, origin, path), origin, path):
                    yield from _pairs(sheet, layout, path)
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
    heads = {sheet: head for sheet in sheets if (head := list(islice(_rows(sheet), HEAD_ROWS)))}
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


def _pairs(sheet: Any, layout: Layout, path: Path) -> Iterator[Pair]:
    for number, pair in layout.pairs(_rows(sheet)):
        where = f"{_where(path, sheet)}, row {number}"
        for text in pair:
            check_length(text, where)
            if text in _ERROR_VALUES:
                raise UserError(
                    f"{where} holds Excel's error {text} in place of a sentence. Empty the cell, "
                    "or type the sentence after an apostrophe so that it is not taken as a formula."
                )
        yield pair


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut rows off
    rows = enumerate(sheet.iter_rows(), 1)
    return filled((number, [_text(cell) for cell in cells]) for number, cells in rows)


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return unescape(value)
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
