"""JSON Lines files: an object or a list on each line."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from stillhouse.corpora.lines import Pair, file_lines, sentence
from stillhouse.corpora.readers.columns import find_columns, missing_columns, numbered_columns
from stillhouse.corpora.readers.rows import HEAD_ROWS
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read(path: Path, origin: Origin) -> Iterator[Pair]:
    @lru_cache(1024)
    def chosen(keys: tuple[str, ...]) -> Pair | None:
        columns = numbered_columns(origin) or find_columns(keys, origin, str(path))
        return (
            (keys[columns[0]], keys[columns[1]]) if columns and max(columns) < len(keys) else None
        )

    # A record may leave out a side that it has no text for. The first records show its key.
    head = islice(_records(path, origin), HEAD_ROWS)
    usual = next(filter(None, (chosen(tuple(fields)) for _, fields in head)), None)
    for where, fields in _records(path, origin):
        keys = chosen(tuple(fields)) or usual
        if not keys or fields.keys().isdisjoint(keys):
            raise missing_columns(where, list(fields), origin)
        yield _text(fields.get(keys[0]), where), _text(fields.get(keys[1]), where)


def _records(path: Path, origin: Origin) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in enumerate(file_lines(path, origin.encoding), 1):
        if line := line.strip().removeprefix("\ufeff"):
            where = f"{path}, line {number}"
            yield where, _fields(line, where, origin)


def _fields(line: str, where: str, origin: Origin) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line)
    except (json.JSONDecodeError, RecursionError) as error:
        reason = getattr(error, "msg", "nested too deeply")
        raise UserError(
            f"{where} is not JSON ({reason}). Each line must hold one whole pair, "
            f"such as {json.dumps(dict.fromkeys(origin.languages, '...'))}."
        ) from None
    if isinstance(record, list):
        keys = origin.languages if len(record) == 2 else map(str, range(1, len(record) + 1))
        return dict(zip(keys, record, strict=True))
    if not isinstance(record, dict):
        raise UserError(f"{where} holds neither a JSON object nor a list.")
    nested = record.get("translation")  # as Hugging Face's data sets have it
    return nested if isinstance(nested, dict) else record


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str | None):
        raise UserError(f"{where} holds {json.dumps(value)[:40]} in place of a sentence.")
    try:
        (value or "").encode()
    except UnicodeEncodeError:
        raise UserError(f"{where} holds half of a character's \\u escape. Remove it.") from None
    return sentence(value or "")
