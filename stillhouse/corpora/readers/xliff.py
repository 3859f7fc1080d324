"""XLIFF 1.2 and 2, and the dialects of translation tools, such as SDLXLIFF."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stillhouse.corpora.lines import Row
from stillhouse.corpora.readers.columns import direction
from stillhouse.corpora.readers.inline import segment_text
from stillhouse.corpora.readers.units import read_units
from stillhouse.corpora.settings import Origin

_LANGUAGES = ("source-language", "target-language"), ("srcLang", "trgLang")
_UNTRANSLATED = ("new", "needs-translation")


def read(path: Path, origin: Origin) -> Iterator[Row]:
    """The translated segments."""
    order = 0, 1
    for line, element in read_units(path, origin.encoding, "trans-unit|unit", "xliff|file"):
        where = f"{path}, line {line}"
        for source, target in _LANGUAGES:
            if element.get(source):
                order = direction(element.get(source), element.get(target, ""), origin, where)
        originals = {data.get("id"): data.text or "" for data in element.iterfind("*/{*}data")}
        for segments in _segments(element) if element.get("translate") != "no" else ():
            texts = [segment_text(segment, where, originals) for segment in segments]
            if texts[1]:
                yield str(path), line, (texts[order[0]], texts[order[1]])


def _segments(unit: Any) -> Iterator[tuple[Any, Any]]:
    for segment in unit.findall("{*}segment") or [unit]:
        target = segment.find("{*}target")
        if target is None or target.get("state") in _UNTRANSLATED:
            continue
        sources, targets = _marked(segment.find("{*}seg-source")), _marked(target)
        if sources and targets:
            yield from ((source, targets.get(name)) for name, source in sources.items())
        else:
            yield segment.find("{*}source"), target


def _marked(side: Any) -> dict[str, Any]:
    """The sentences that XLIFF 1.2 marks within a paragraph, by id."""
    marks = () if side is None else side.iterfind(".//{*}mrk[@mtype='seg']")
    return {mark.get("mid"): mark for mark in marks}
