"""What Excel and OpenDocument workbooks share: limits, and the choice of sheets."""

import logging
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from stillhouse.corpora.lines import Row, check_length, check_size, open_bytes
from stillhouse.corpora.readers.rows import HEAD_ROWS, Cells, find_headings, table_pairs
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

log = logging.getLogger(__name__)

MAX_ROWS, MAX_COLUMNS = 2**20, 256
# The libraries have no error of their own for a damaged file. XML's are kinds of SyntaxError.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, TypeError, ValueError, RuntimeError,
)  # fmt: skip


@contextmanager
def open_workbook(path: Path) -> Iterator[IO[bytes]]:
    with open_bytes(path) as file:
        try:
            members = zipfile.ZipFile(file).infolist()
            check_size(path, sum(member.file_size for member in members), path.stat().st_size)
            yield file
        except UserError:
            raise
        except _DAMAGE as error:
            raise UserError(
                f"{path} cannot be opened as a workbook ({error}). "
                f"Save it again as {path.suffix}, without a password."
            ) from None


class Extent:
    """Counts the cells that a workbook stands for. A few bytes can skip or repeat billions."""

    def __init__(self, path: Path) -> None:
        self._path, self._size, self._packed_size = path, 0, path.stat().st_size

    def add(self, last_row: int, size: int) -> None:
        if last_row > MAX_ROWS:
            raise UserError(
                f"{self._path} has a cell beyond the limit of {MAX_ROWS:,} rows. Delete it."
            )
        self._size += size
        check_size(self._path, self._size, self._packed_size)


def is_wanted(title: str, visible: bool, origin: Origin) -> bool:
    if origin.sheet is None:
        return visible
    return title.strip().casefold() == origin.sheet.strip().casefold()


def sheet_pairs(
    sheets: Mapping[str, list[Cells] | None], origin: Origin, path: Path
) -> Iterator[Row]:
    """`sheets` has the filled rows of each that is wanted, and None for the others."""
    if origin.sheet is not None and all(rows is None for rows in sheets.values()):
        raise UserError(f"{path} has no sheet {origin.sheet!r}. Set `sheet` to one of {[*sheets]}.")
    tables = {f"{path}, sheet {title!r}": rows for title, rows in sheets.items() if rows}
    headed = [name for name in tables if find_headings(tables[name][:HEAD_ROWS], origin, name)]
    if not headed and len(tables) > 1:
        raise UserError(
            f"{path}: none of the sheets {[*sheets]} has headings for "
            f"{' and '.join(origin.columns or origin.languages)}. Add them, or choose a sheet "
            "with `sheet` (or --sheet) and its columns with `columns`."
        )
    for name, rows in tables.items():
        if headed and name not in headed:
            log.warning("%s is left out: its headings lack a language", name)
            continue
        for _, number, pair in table_pairs(iter(rows), origin, name):
            check_length(max(pair, key=len), f"{name}, row {number}")
            yield name if len(headed) > 1 else str(path), number, pair
