"""JSON: an array of records, or a record on each line. A record is an object or a list."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from stillhouse.corpora.lines import Pair, Row, check_length, file_lines, file_text, sentence
from stillhouse.corpora.readers.columns import find_columns, missing_columns, numbered_columns
from stillhouse.corpora.readers.rows import HEAD_ROWS, is_text
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
# An array of records, perhaps as an object's first value: `{"data": [...]}`.
_ARRAY = re.compile(r'\s*(\{\s*"[^"]*"\s*:\s*)?\[\s*(\{|\[\s*["\d]|\]\s*$)')


def read(path: Path, origin: Origin) -> Iterator[Row]:
    blocks = file_text(path, origin.encoding)
    if ".json" in map(str.lower, path.suffixes) and _ARRAY.match(start := next(blocks)):
        whole = _decode("".join([start, *blocks]), path, 1, origin)
        array = whole if isinstance(whole, list) else next(iter(whole.values()))
        return record_pairs(enumerate(array, 1), origin, path, "record")
    lines = enumerate(
        (line.strip().lstrip("\ufeff") for line in file_lines(path, origin.encoding)), 1
    )
    records = ((number, _decode(line, path, number, origin)) for number, line in lines if line)
    return record_pairs(records, origin, path, "line")


def record_pairs(
    records: Iterator[tuple[int, Any]], origin: Origin, path: Path, unit: str
) -> Iterator[Row]:
    @lru_cache(1024)
    def chosen(keys: tuple[str, ...], texts: frozenset[int] = frozenset()) -> Pair | None:
        if not (columns := numbered_columns(origin) or find_columns(keys, origin, name, texts)):
            return None
        return (keys[columns[0]], keys[columns[1]]) if max(columns) < len(keys) else None

    def guessed(fields: dict[str, Any]) -> Pair | None:
        texts = (n for n, v in enumerate(fields.values()) if isinstance(v, str) and is_text(v))
        return chosen(tuple(fields), frozenset(texts))

    name = str(path)
    rows = ((n, _fields(record, f"{name}, {unit} {n}", origin)) for n, record in records)
    # A record may leave out a side that it has no text for. The first records show its key.
    head = list(islice(rows, HEAD_ROWS))
    named = (chosen(tuple(fields)) for _, fields in head)
    usual = next(filter(None, chain(named, (guessed(fields) for _, fields in head))), None)
    for number, fields in chain(head, rows):
        keys, where = chosen(tuple(fields)) or usual, f"{name}, {unit} {number}"
        if not keys or fields.keys().isdisjoint(keys):
            raise missing_columns(where, list(fields), origin)
        yield name, number, (_text(fields.get(keys[0]), where), _text(fields.get(keys[1]), where))


def _decode(text: str, path: Path, line: int, origin: Origin) -> Any:
    try:
        return _DECODER.decode(text)
    except (json.JSONDecodeError, RecursionError) as error:
        reason, line = (
            getattr(error, "msg", "nested too deeply"),
            line + getattr(error, "lineno", 1),
        )
        raise UserError(
            f"{path}, line {line - 1} is not JSON ({reason}). Each line, or each item of one array "
            f"in a .json file, must be like {json.dumps(dict.fromkeys(origin.languages, '...'))}."
        ) from None


def _fields(record: Any, where: str, origin: Origin) -> dict[str, Any]:
    if isinstance(record, list):
        keys = origin.languages if len(record) == 2 else map(str, range(1, len(record) + 1))
        return dict(zip(keys, record, strict=True))
    if not isinstance(record, dict):
        raise UserError(f"{where} holds neither a JSON object nor a list.")
    nested = record.get("translation")  # as Hugging Face's data sets have it
    return nested if isinstance(nested, dict) else record


def _text(value: Any, where: str) -> str:
    if not isinstance(value, str | None):
        raise UserError(f"{where} holds {str(value)[:40]} in place of a sentence.")
    check_length(value := value or "", where)
    try:
        value.encode()
    except UnicodeEncodeError:
        raise UserError(f"{where} holds half of a character's \\u escape. Remove it.") from None
    return sentence(value)
