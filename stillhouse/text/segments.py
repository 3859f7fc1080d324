"""Cutting a line that is longer than a model can read into segments that it can."""

from collections.abc import Callable

import regex

_CLOSERS = r"""["'\p{Pi}\p{Pf}\p{Pe}]*+"""
# A full stop is no sure end after a short capitalised word or number (Dr. 3.), or a single letter.
_SHORT = r"\b(?:\p{Lu}\p{Ll}{0,3}|\p{L}|\d{1,2})"
_SENTENCE_END = regex.compile(
    rf"(?:(?<!{_SHORT})\.|(?!\.)[\p{{Sentence_Terminal}}…]){_CLOSERS} (?!\p{{Ll}})"
    rf"|[。！？]++{_CLOSERS}"
)
# From the best place to cut a sentence to the worst: punctuation, a space, any character's end.
_CUTS = [
    regex.compile(rf"[\p{{Terminal_Punctuation}}–—]{_CLOSERS} |[，、；：]"),
    regex.compile(r"[ \u200b]"),
    regex.compile(r"\X"),
]


def segments(line: str, encode: Callable[[str], list[int]], limit: int) -> list[list[int]]:
    """The line's ids, whole if there are at most `limit`, and otherwise a sentence at a time."""
    ids = encode(line)
    if len(ids) <= limit:
        return [ids] if ids else []
    ends = [match.end() for match in _SENTENCE_END.finditer(line) if match.end() < len(line)]
    cuts = ends or [cut_near_middle(line)]
    parts = (line[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    return [segment for part in parts for segment in segments(part.strip(), encode, limit)]


def cut_near_middle(line: str) -> int:
    middle = len(line) // 2
    for pattern, reach in zip(_CUTS, (0.6, 0.9, 0.9), strict=True):
        cuts = (match.end() for match in pattern.finditer(line))
        nearest = min(cuts, key=lambda cut: abs(cut - middle), default=0)
        if abs(nearest - middle) < reach * middle:
            return nearest
    return middle
