"""Parquet tables, as Hugging Face's data sets are stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stillhouse.corpora.lines import Row, check_size, open_bytes
from stillhouse.corpora.readers.records import record_pairs
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

_ROW_SIZE = 100  # bytes that a row counts for at least: one value can stand for any number of rows


def read(path: Path, origin: Origin) -> Iterator[Row]:
    return record_pairs(enumerate(_records(path), 1), origin, path, "row")


def _records(path: Path) -> Iterator[Any]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise UserError(f"{path}: Parquet needs `pip install '.[parquet]'`.") from None
    with open_bytes(path) as file:
        try:
            table, packed_size = pyarrow.parquet.ParquetFile(file), path.stat().st_size
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            stated = sum(max(g.total_byte_size, _ROW_SIZE * g.num_rows) for g in groups)
            check_size(path, stated, packed_size)
            size = 0
            for batch in table.iter_batches(64):
                check_size(path, size := size + batch.nbytes, packed_size)
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, UnicodeError) as error:
            raise UserError(f"{path} cannot be read as Parquet ({error}).") from None
