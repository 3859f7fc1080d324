"""TMX translation memories."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from stillhouse.corpora.lines import Row
from stillhouse.corpora.readers.columns import Columns, find_columns
from stillhouse.corpora.readers.inline import segment_text
from stillhouse.corpora.readers.units import read_units
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read(path: Path, origin: Origin) -> Iterator[Row]:
    """The units that have both languages."""

    @lru_cache(1024)
    def columns_of(codes: tuple[str, ...]) -> Columns | None:
        return find_columns(codes, origin, str(path))

    seen: set[str] = set()
    found = False
    for line, unit in read_units(path, origin.encoding, "tu", "tmx"):
        variants: dict[str, Any] = {}
        for variant in unit.iterchildren("{*}tuv"):
            variants.setdefault(variant.get(_XML_LANG) or variant.get("lang", ""), variant)
        seen.update(variants)
        if columns := columns_of(codes := tuple(variants)):
            found = True
            segments = (variants[codes[column]].find("{*}seg") for column in columns)
            source, target = (segment_text(each, f"{path}, line {line}") for each in segments)
            yield str(path), line, (source, target)
    if seen and not found:
        raise UserError(
            f"{path}: no unit has both {' and '.join(origin.columns or origin.languages)}. "
            f"Its languages are {', '.join(sorted(seen)[:30])}: set `columns` to two of them."
        )
