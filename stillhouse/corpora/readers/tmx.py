"""TMX translation memories."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from stillhouse.corpora.lines import Pair, check_length, open_bytes, sentence
from stillhouse.corpora.readers.columns import Columns, find_columns
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the original document's formatting codes, not its text.
_FORMATTING = [f"{{*}}{tag}" for tag in ("bpt", "ept", "it", "ph", "ut")]
# A code that stands for a line break or a tab parts the words around it.
_BREAK = re.compile(r"<br\b|\\(line|par|tab|n)\b", re.IGNORECASE)


def read(path: Path, origin: Origin) -> Iterator[Pair]:
    """The units that have both languages."""

    @lru_cache(1024)
    def columns_of(codes: tuple[str, ...]) -> Columns | None:
        return find_columns(codes, origin, str(path))

    seen: set[str] = set()
    found = False
    for unit in _units(path):
        variants: dict[str, Any] = {}
        for variant in unit.iterchildren("{*}tuv"):
            variants.setdefault(variant.get(_XML_LANG) or variant.get("lang", ""), variant)
        seen.update(variants)
        if columns := columns_of(codes := tuple(variants)):
            found = True
            source, target = (_text(variants[codes[column]], path) for column in columns)
            yield source, target
    if seen and not found:
        raise UserError(
            f"{path}: no unit has both {' and '.join(origin.columns or origin.languages)}. "
            f"Its languages are {', '.join(sorted(seen)[:30])}: set `columns` to two of them."
        )


def _units(path: Path) -> Iterator[Any]:
    with open_bytes(path) as file:
        parser = etree.iterparse(
            file, tag="{*}tu", resolve_entities=False, no_network=True, load_dtd=False
        )
        try:
            for _, unit in parser:
                yield unit
                unit.clear()
                while unit.getprevious() is not None:  # or the whole tree stays in memory
                    del unit.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise UserError(
                f"{path}, line {error.lineno or 1}: not well-formed XML ({error.msg}). "
                "Export it again, and see that its first line declares its true encoding."
            ) from None


def _text(variant: Any, path: Path) -> str:
    segment = variant.find("{*}seg")
    if segment is None:
        return ""
    where = f"{path}, line {segment.sourceline}"
    for code in segment.iter(*_FORMATTING):
        if code.get("type") == "lb" or _BREAK.search(code.text or ""):
            code.tail = f" {code.tail or ''}"
    etree.strip_elements(segment, *_FORMATTING, etree.Comment, with_tail=False)
    for entity in segment.iter(etree.Entity):
        raise UserError(f"{where}: the entity {entity.text} is not expanded. Write its text out.")
    text = "".join(segment.itertext())
    check_length(text, where)
    return sentence(text)
