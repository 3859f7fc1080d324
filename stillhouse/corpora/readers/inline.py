"""The text of a TMX or XLIFF segment, without the codes that only format it.

A code that stands for a value leaves its text, such as `%d`, and one for a gap leaves a space.
"""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

from stillhouse.corpora.lines import check_length, sentence

_PAIRED = {"bpt", "ept", "it", "bx", "ex", "sc", "ec", "sm", "em"}
_ALONE = {"ph", "x", "ut"}
_GAP = re.compile(
    r"(?i)(x-)?(lb|pb|cb|br|tab|nbsp|line_?break)$|xlf:[lp]b$"
    r"|<(\w+:)?(br|tab|p|li)(?![a-z])|\\(line|par|tab|n|t)\b|&nbsp;"
)
_MARKUP = re.compile(r"(?s)<.*>$|\{?\\[a-z*]|\}$")
_VALUE = re.compile(r'\b(?:equiv-text|equiv|val|displaytext)="([^"]*)"')
# Codes that a tool wrote as text: `<bpt i="1">...</bpt>`, `<g id="1">`, `<f0>`, `{1>` and `<1}`.
_WRITTEN = re.compile(
    r"<(bpt|ept|it|ph)\b[^<>/]*>([^<]{0,500}(?:<[^<>]*>)?)</\1>"
    r"|<(/?)([\w:-]+)((?:\s++[\w:-]+=[^<>]*+)?)\s*+/?>|\{\w{1,3}>|<\w{1,3}\}"
)
# Around the id of a code that does not say what it stands for. XML cannot hold this character.
_UNKNOWN = re.compile("\1([^\1]*)\1")


def segment_text(segment: Any, where: str, originals: Mapping[str, str] = {}) -> str:
    """`originals` has the text of the codes that XLIFF 2 keeps apart, by id."""
    if segment is None:
        return ""
    check_length(text := "".join(_texts(segment, originals)), where)
    return sentence(_UNKNOWN.sub(_by_position, text))


def _texts(element: Any, originals: Mapping[str, str]) -> Iterator[str]:
    closed = set(re.findall(r"</([\w:-]+)>", "".join(element.itertext())))

    def plain(text: str | None) -> str:
        return _WRITTEN.sub(lambda tag: _written_code(tag, closed), text or "")

    yield plain(element.text)
    for child in element:
        name = child.tag.rpartition("}")[2]
        if name in _ALONE:
            kind = child.get("subType") or child.get("type") or child.get("ctype") or ""
            native = child.text or originals.get(child.get("dataRef")) or ""
            shown = child.get("equiv-text") or child.get("equiv") or child.get("disp")
            yield _code(shown or native, kind, child.get("id") or child.get("x") or "1")
        elif name == "cp":
            yield " "
        elif name not in _PAIRED and child.get("mtype") != "x-sdl-deleted":
            yield from _texts(child, originals)
        yield plain(child.tail)


def _code(native: str, kind: str = "", name: str = "1") -> str:
    if value := _VALUE.search(native):
        native = html.unescape(value[1])
    if _GAP.match(kind) or (not native.isalpha() and _GAP.match(native)):
        return " "
    if _MARKUP.match(native.strip()) or kind in ("fmt", "image"):
        return ""
    return native if native and not native.startswith("base64:") else f"\1{name}\1"


def _written_code(tag: re.Match[str], closed: set[str]) -> str:
    container, content, closing, name, attributes = tag.groups()
    if container:
        return _code(html.unescape(content)) if container == "ph" else ""
    if not name or _GAP.match(tag[0]) or _VALUE.search(tag[0]):
        return _code(tag[0]) if name else ""
    if tag[0].endswith("/>"):
        number = re.search(r"\d+", tag[0])
        return _code("", name=number[0] if number else "1")
    # `<file>` in a manual is no code.
    return "" if closing or attributes or name in closed or name[-1].isdigit() else tag[0]


def _by_position(code: re.Match[str]) -> str:
    """Where a word could stand it is a value, and between two words a gap."""
    before, after = code.string[: code.start()][-1:], code.string[code.end() :][:1]
    if before.strip(" ([„“«\"'") or after.isalnum() or after == "\1":
        return " " if after.isalnum() and after < "\u0e00" and before not in "([„“«\"'" else ""
    return f"{{{code[1]}}}"
