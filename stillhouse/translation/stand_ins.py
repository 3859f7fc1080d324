"""Stand-ins: names and numbers that the model copies, and that carry a span through it."""

from functools import cached_property

import regex

from stillhouse.backends.protocol import Backend
from stillhouse.text.lexicon import Lexicon
from stillhouse.text.numbers import DIGITS, SIGNED_NUMBER, digits
from stillhouse.text.spans import KEY, PRINTF, Kind, Span, Spans

# These need no article, unlike much else that a model copies.
_GIVEN_NAMES = ("Tom", "John", "David", "Paul", "Peter", "Anna", "Mary", "James", "Michael")
_RARE_NAMES = ("Talmor", "Verdani", "Kolbert", "Sandoro", "Belkin", "Morandi", "Dalton", "Rosenko")
_NUMBERS = ("30", "20", "50", "40", "100", "25", "60", "15")
_CANDIDATES, _AT_ONCE, _ENOUGH = 600, 24, 4
_COUNT = regex.compile(r"%.*[diuf]|\W+(?i:n|num\w*|\w*count|total|amount)\W*")
_PLACEHOLDER = regex.compile(rf"{PRINTF}|%\d+|\$?\{{.*")
_NUMBER, _SIGNED_NUMBER = regex.compile(DIGITS), regex.compile(SIGNED_NUMBER)

Shown = dict[str, str]  # for each key, what the model reads


class StandIns:
    def __init__(self, backend: Backend, lexicon: Lexicon) -> None:
        self._backend, self._lexicon = backend, lexicon

    def choose(self, text: str, spans: Spans, attempt: int) -> Shown:
        """Attempt 0 shows what the model may well get right as it is. Each later one differs."""
        shown: Shown = {}
        taken = {word.lower() for word in regex.findall(r"\w+", text)}
        for key in KEY.findall(text):
            span = spans[key]
            own = self._own_form(span)
            if own and (span.name or (attempt == 0 and own not in shown.values())):
                shown[key] = own
            else:
                free = [each for each in self._pool(span, attempt) if each.lower() not in taken]
                shown[key] = free[max(attempt - 1, 0) % len(free)] if free else ""
            taken.add(shown[key].lower())
        return shown

    def others(self, key: str, shown: Shown) -> list[str]:
        """A few more stand-ins for the key."""
        pool = self._numbers if _is_number(shown[key]) else self._words
        return [each for each in pool if each not in shown.values()][:2]

    def _own_form(self, span: Span) -> str:
        """For a number or a term that the model can read."""
        if span.kind not in (Kind.NUMBER, Kind.TERM):
            return ""
        if span.kind is Kind.TERM and not all(map(self._lexicon.knows, span.source.split())):
            return ""
        if all(self._lexicon.reads(each) or each in " 0123456789" for each in span.source):
            return span.source
        return digits(_NUMBER.search(span.source)[0]) if span.kind is Kind.NUMBER else ""

    def _pool(self, span: Span, attempt: int) -> list[str]:
        if span.kind is Kind.NUMBER:
            # A year for a year: the words around it depend on that.
            length = len(regex.search(r"\d+", span.source)[0])
            year = length == 4 and span.source[0] in "12"
            return sorted(self._numbers, key=lambda number: (len(number) == 4) != year)
        counts = _COUNT.fullmatch(span.source) or (attempt % 2 and is_placeholder(span))
        return self._numbers if counts else self._words

    @cached_property
    def copies_names(self) -> bool:
        """Whether training has taught the model to copy a name that it has not seen."""
        found = self._backend.translate([f"{name}." for name in _RARE_NAMES], 1)
        return 2 * sum(
            name in best.text for name, (best, *_) in zip(_RARE_NAMES, found, strict=True)
        ) >= len(found)

    @cached_property
    def _numbers(self) -> list[str]:
        known = [
            word for word in self._lexicon.words if regex.fullmatch(r"[1-9][0-9]+|[2-9]", word)
        ]
        known.sort(key=lambda number: len(number) == 1)  # those are often spelled out
        return list(dict.fromkeys([*known[:100], *_NUMBERS]))

    @cached_property
    def _words(self) -> list[str]:
        """Names that the model copies, or else other words that it does."""
        whole = [word for word in self._lexicon.words if word.isalpha() and len(word) > 2]
        small = set(filter(str.islower, whole))
        given = [name for name in _GIVEN_NAMES if self._lexicon.subwords(name) == 1]
        names = [word for word in whole if word.istitle() and word.lower() not in small]
        # A rare word is unlikely to be in the translation for another reason.
        rare = [word for word in reversed(whole) if len(word) > 4]
        candidates = list(dict.fromkeys(filter(self._lexicon.knows, [*given, *names[:150], *rare])))
        copied: list[str] = []
        for start in range(0, min(len(candidates), _CANDIDATES), _AT_ONCE):
            if whole and len(copied) < _ENOUGH:
                copied += self._copied(candidates[start : start + _AT_ONCE])
        return copied or list(_GIVEN_NAMES)

    def _copied(self, words: list[str]) -> list[str]:
        found = self._backend.translate([f"{word}." for word in words], 1)
        outputs = (regex.findall(r"\w+", best.text.lower()) for best, *_ in found)
        return [
            word
            for word, output in zip(words, outputs, strict=True)
            # A noun may gain an article.
            if [word.lower()] in (output, output[1:] * word.islower())
            and len(set(output)) == len(output)
        ]


def is_placeholder(span: Span) -> bool:
    return span.kind is Kind.WORD and bool(_PLACEHOLDER.fullmatch(span.source))


def filled(text: str, shown: Shown) -> str:
    """What the model reads."""
    return " ".join(KEY.sub(lambda key: shown.get(key[0], ""), text).split())


def recovered(
    translation: str, source: str, shown: Shown, spans: Spans
) -> tuple[str, list[str], int]:
    """The translation with keys for its stand-ins; the keys that it lacks; and its other faults."""
    missing, faults = [], 0
    stand_ins = list(shown.values())
    for key, stand_in in sorted(shown.items(), key=lambda item: -len(item[1])):
        span = spans[key]
        if span.kind is Kind.TERM and stand_in == span.source:
            places = _find(span.name or span.target, translation)[:1]
        elif _is_number(stand_in):
            numbers = _numbers_in(translation, span)
            places = [
                each for each in numbers if digits(translation[slice(*each)]) == digits(stand_in)
            ]
        else:
            places = _find(stand_in, translation)
        if span.kind is Kind.NUMBER and span.name and _find(span.name, translation):
            continue
        if not places:
            missing.append(key)
            continue
        translation = _with_key(
            translation, key, places[:1] if stand_ins.count(stand_in) > 1 else places
        )
        faults += len(places) > stand_ins.count(stand_in)
    # A model that garbles a number still puts one in the right place.
    for key in [key for key in shown if key in missing and _is_number(shown[key])]:
        if invented := _numbers_in(translation, spans[key]):
            translation = _with_key(translation, key, invented[:1])
            missing.remove(key)
    faults += any(map(_is_number, stand_ins)) and bool(_NUMBER.search(translation))
    faults += sum(
        _gains_suffix(key, source, translation) for key in shown if _is_number(shown[key])
    )
    return translation, missing, faults


def _is_number(stand_in: str) -> bool:
    return bool(_SIGNED_NUMBER.fullmatch(stand_in))


def _numbers_in(translation: str, span: Span) -> list[tuple[int, int]]:
    """With their signs and units, if the span has its own."""
    bare = span.kind is Kind.NUMBER and _NUMBER.fullmatch(span.source)
    return [each.span() for each in (_NUMBER if bare else _SIGNED_NUMBER).finditer(translation)]


def _gains_suffix(key: str, source: str, translation: str) -> bool:
    """As 30 does in 30th."""
    before, after = (text.partition(key)[2][:3] for text in (source, translation))
    return after[:1].islower() and not regex.match(r"\pL|\. ?\w", before)


def _with_key(translation: str, key: str, places: list[tuple[int, int]]) -> str:
    """With the key at the first place, and nothing at the others."""
    for start, end in reversed(places[1:]):
        translation = translation[:start].rstrip() + translation[end:]
    return translation[: places[0][0]] + key + translation[places[0][1] :]


def _find(text: str, translation: str) -> list[tuple[int, int]]:
    # Not a regular expression for each text, as compiling one takes longer than translating.
    lower = "".join(character.lower()[0] for character in translation)
    places, start = [], -1
    while text and (start := lower.find(text.lower(), start + 1)) >= 0:
        end = start + len(text.lower())
        if not regex.search(r"\p{Cased}", lower[start - 1 : start] + lower[end : end + 1]):
            places.append((start, end))
            start = end - 1
    return places
