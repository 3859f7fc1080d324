"""Cutting the loops out of a translation."""

import re
from itertools import pairwise

import regex

from stillhouse.text.languages import UNSPACED, may_reduplicate

# A phrase that follows itself, or a few characters that do so at least three times.
_PHRASE = regex.compile(
    r"(?<![\w'’-])(\w[\w'’-]*+(?:\W{1,3}+\w[\w'’-]*+){0,11}?)(?:[\s,]++\1(?![\w'’-]))++",
    regex.IGNORECASE,
)
_CHARACTERS = regex.compile(
    rf"([^\d\s].{{0,11}}?)(?:\s?\1){{3,}}+|([{UNSPACED}].{{1,19}}?)\2{{2,}}+"
)
_MARKS = re.compile(r"([^\w\s]{1,2})\1{3}")


def without_loops(translation: str, source: str, language: str) -> str:
    """Says once what the translation repeats, unless the source repeats something too."""
    words = translation.lower().replace(",", "").rstrip(".?!").split()
    looping = len(set(words)) < len(words) and _may_loop(translation)
    if looping and (found := _PHRASE.search(translation)):
        most = _most_repeats(source)

        def once(match: regex.Match[str]) -> str:
            repeats = match[0].lower().count(match[1].lower())
            # Grammar can double a word (that that, nous nous), but hardly in so short a text.
            grammar = len(match[1]) < 5 and len(words) > 4
            reduplication = may_reduplicate(language) and " " not in match[1]
            allowed = max(most, 2 if grammar or reduplication else 1)
            return match[0] if repeats <= allowed else " ".join([match[1]] * most)

        translation = _PHRASE.sub(once, translation, pos=found.start())
    long_words = " ".join([word for word in words if len(word) > 12])
    suspect = (
        len(words) > 2 * len(set(words))
        or _CHARACTERS.search(long_words)
        or _MARKS.search(translation)
    )
    if suspect and _CHARACTERS.search(translation) and not _CHARACTERS.search(source):
        translation = _CHARACTERS.sub(lambda match: match[1] or match[2], translation)
    return translation


def _may_loop(text: str) -> bool:
    """Far quicker than `_PHRASE`: a loop doubles a word, or repeats a pair of words."""
    pairs = list(pairwise(re.findall(r"\w+", text.casefold())))
    return len(set(pairs)) < len(pairs) or any(first == second for first, second in pairs)


def _most_repeats(text: str) -> int:
    repeats = (each[0].lower().count(each[1].lower()) for each in _PHRASE.finditer(text))
    return max(repeats, default=1)
