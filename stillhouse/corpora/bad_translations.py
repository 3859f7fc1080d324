"""A teacher's translations that a student must not learn from."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import median

import regex

from stillhouse.corpora.cleaning import EMPTY
from stillhouse.corpora.filters.faults import COPY, is_copy
from stillhouse.corpora.settings import Cleaning

LOOPING = "translation loops"
WRONG_LENGTH = "translation far too long or short"

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
# Four or more times in a row, and too long for a doubled syllable, a number or a row of dots.
_LOOP = regex.compile(r"(?=\P{L}{0,3}\p{L})(.{1,80}?)\1{3,}")
_SHORTEST_LOOP = 12
# A length may be half or twice the expected one, after this many characters are added to both.
_LENGTH_FACTOR, _LENGTH_SLACK = 2, 15


def faults(
    originals: Sequence[str],
    translations: Sequence[str],
    references: Iterable[str],
    cleaning: Cleaning,
) -> Iterator[str]:
    """What is wrong with each translation, if anything. An empty reference stands for none."""
    pairs = list(zip(originals, translations, strict=True))
    usual = median([len(new) / len(old) for old, new in pairs if old and new] or [1.0])
    for (original, translation), reference in zip(pairs, references, strict=True):
        expected = [usual * len(original), *([len(reference)] if reference else [])]
        if _WORD.search(original) and not _WORD.search(translation):
            yield EMPTY
        elif _loops(translation) and not _loops(original) and not _loops(reference):
            yield LOOPING
        elif (
            cleaning.copies and is_copy(original, translation) and not is_copy(original, reference)
        ):
            yield COPY
        elif cleaning.max_ratio and not any(_near(len(translation), length) for length in expected):
            yield WRONG_LENGTH
        else:
            yield ""


def _loops(text: str) -> bool:
    words = " ".join(_WORD.findall(text.lower())) + " "
    return any(len(match[0]) >= _SHORTEST_LOOP for match in _LOOP.finditer(words))


def _near(first: float, second: float) -> bool:
    shorter, longer = sorted((first + _LENGTH_SLACK, second + _LENGTH_SLACK))
    return longer <= _LENGTH_FACTOR * shorter
