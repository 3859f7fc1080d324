"""The units of a TMX or XLIFF file. Each is parsed alone, so that a damaged one spoils no other."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from stillhouse.corpora.lines import MAX_LINE, declared_encoding, file_text
from stillhouse.errors import UserError

log = logging.getLogger(__name__)

_DECLARATION = re.compile(rb"^\s*<\?xml[^>]*encoding=[\"']([\w-]+)")
_NAMESPACE = re.compile(r"""\s(xmlns:\w+)=("[^"<&]*"|'[^'<&]*')""")
_LONGEST_UNIT = 40 * MAX_LINE
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)


def read_units(
    path: Path, encoding: str | None, units: str, containers: str
) -> Iterator[tuple[int, Any]]:
    """The line and element of each unit, and of each container, without its content.

    `units` and `containers` are the elements' names, between `|`.
    """
    start = re.compile(rf"<((?:\w+:)?(?:({units})|{containers}))[\s>]")
    namespaces: dict[str, str] = {}
    for line, text in _from_each(start, path, declared_encoding(path, _DECLARATION) or encoding):
        if not (tag := start.match(text)):
            continue
        if tag[2]:
            end = re.search(rf"</{tag[1]}\s*>|^<[^>]*/>", text)
            text = text[: end.end()] if end else text
        else:
            text = text.partition(">")[0].removesuffix("/") + "/>"
            namespaces.update(_NAMESPACE.findall(text))
        declared = " ".join(map("=".join, namespaces.items()))
        try:
            yield line, etree.fromstring(f"<in {declared}>{text}</in>", _PARSER)[0]
        except etree.XMLSyntaxError as error:
            reason = error.msg.partition(", line")[0]
            if not tag[2]:
                raise UserError(f"{path}, line {line}: not well-formed XML ({reason}).") from None
            log.warning(
                "%s, line %s: a unit cannot be read, and is left out (%s)", path, line, reason
            )


def _from_each(
    start: re.Pattern[str], path: Path, encoding: str | None
) -> Iterator[tuple[int, str]]:
    """The text from each match up to the next, with its line, unless it starts in a comment."""
    line, rest, in_comment = 1, "", False
    for block in file_text(path, encoding):
        text = rest + block
        edges = [0, *(found.start() for found in start.finditer(text, 1))]
        for part in map(text.__getitem__, map(slice, edges, edges[1:])):
            if not in_comment:
                yield line, part
            opened, closed = part.rfind("<!--"), part.rfind("-->")
            in_comment = in_comment if opened == closed else opened > closed
            line += part.count("\n")
        rest = text[edges[-1] :]
        if len(rest) > _LONGEST_UNIT:  # such as a whole document that a tool has embedded
            yield line, rest[:-MAX_LINE]
            line, rest = line + rest.count("\n", 0, -MAX_LINE), rest[-MAX_LINE:]
    if not in_comment:
        yield line, rest
