"""Clean test sentences, changed into what people really type."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import regex

from stillhouse.text.languages import uses_spaces

CLEAN, UNPUNCTUATED = "clean", "no final punctuation"
_FINAL_PUNCTUATION = regex.compile(r"\s?\p{Sentence_Terminal}{1,3}$")
_ENDED = regex.compile(r"\p{Sentence_Terminal}[\"'\p{Pi}\p{Pf}\p{Pe}]*$")
_INVISIBLE = "\u200b\u00ad\u200e\u2060\ufeff"
_SPANS = (
    "https://example.org/a?id=7",
    "info@example.org",
    "%s",
    "{name}",
    "🙂",
    '<img src="a.png">',
    "______",
)


@dataclass(frozen=True)
class Probe:
    """A line to translate."""

    source: str
    lines: tuple[int, ...]  # of the test set, which it was made from
    span: str = ""  # was inserted, and must come through


def _each(change: Callable[[str, random.Random], str]) -> Callable[..., Iterator[Probe]]:
    def probes(sources: Sequence[str], _: str, chance: random.Random) -> Iterator[Probe]:
        return (Probe(change(source, chance), (line,)) for line, source in enumerate(sources))

    return probes


def _joined(sources: Sequence[str], language: str, chance: random.Random) -> Iterator[Probe]:
    """Two to five sentences to a line. One without final punctuation can only be a line's last."""
    start = 0
    while start < len(sources):
        lines = range(start, min(start + chance.randint(2, 5), len(sources)))
        end = next((line for line in lines if not _ENDED.search(sources[line])), lines[-1]) + 1
        yield Probe(
            (" " * uses_spaces(language)).join(sources[start:end]), tuple(range(start, end))
        )
        start = end


def _with_span(sources: Sequence[str], language: str, chance: random.Random) -> Iterator[Probe]:
    for line, source in enumerate(sources):
        span = chance.choice([each for each in _SPANS if each not in source] or [""])
        words = source.split()
        words.insert(chance.randint(0, len(words)), span)
        yield Probe(" ".join(words), (line,), span)


def _with_invisible(source: str, chance: random.Random) -> str:
    place = chance.randint(0, len(source))
    return source[:place] + chance.choice(_INVISIBLE) + source[place:]


def _title_case(source: str, _: random.Random) -> str:
    return " ".join(regex.sub(r"^\W*\w", lambda first: first[0].upper(), w) for w in source.split())


PERTURBATIONS: dict[str, Callable[[Sequence[str], str, random.Random], Iterator[Probe]]] = {
    CLEAN: _each(lambda source, _: source),
    "several sentences": _joined,
    "capitals": _each(lambda source, _: source.upper()),
    "title case": _each(_title_case),
    "lowercase": _each(lambda source, _: source.lower()),
    UNPUNCTUATED: _each(lambda source, _: without_final_punctuation(source)),
    "invisible characters": _each(_with_invisible),
    "inserted span": _with_span,
}


def perturbed(name: str, sources: Sequence[str], language: str) -> list[Probe]:
    """The same for the same sentences, on any machine."""
    return list(PERTURBATIONS[name](sources, language, random.Random(name)))


def without_final_punctuation(text: str) -> str:
    return _FINAL_PUNCTUATION.sub("", text)
