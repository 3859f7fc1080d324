"""Putting tags and other marks into a translation, at the words that they belong to.

No backend has to give attention weights. A phrase is found by translating it alone, and the
sentence without it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

import regex

from stillhouse.text.languages import UNSPACED
from stillhouse.text.spans import KEY, KEYS, MARKS, Kind, Spans

WORD = regex.compile(
    rf"[{KEYS}](?:['’]?\p{{Cased}}++)?|[{UNSPACED}]\pM*+|[^\W{UNSPACED}]++(?:['’-][^\W{UNSPACED}]++)*+"
)
_TWO_LETTERS, _TAG = regex.compile(rf"[\w{KEYS}]{{2}}"), regex.compile(r"<.")
_DEEPEST = 20
Evidence = tuple[str, str]  # the translations of a phrase, and of its sentence without it


@dataclass(eq=False)
class Mark:
    """One mark, or a pair with the marks inside it. Places count characters of the bare text."""

    text: str  # for one mark, with the spaces that it had
    start: int
    end: int = -1
    closer: str = ""
    inside: list["Mark"] = field(default_factory=list)
    divides: bool = False  # its partner is in another sentence, so no pair may move past it


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def taken_out(text: str, spans: Spans) -> tuple[str, list[Mark]]:
    """The text without its marks, and those."""
    bare, done = "", 0
    stack = [Mark("", 0)]
    for match in KEY.finditer(text):
        key, kind = match[0], spans[match[0]].kind
        if kind not in MARKS:
            continue
        bare += text[done : match.start()]
        done = match.end()
        if kind is Kind.OPEN:
            stack.append(Mark(key, len(bare)))
        elif kind is Kind.CLOSE:
            pair = stack.pop()
            pair.end, pair.closer = len(bare), key
            stack[-1].inside.append(pair)
        else:
            spaces = [
                " " * side.isspace() for side in (text[match.start() - 1], text[done : done + 1])
            ]
            stack[-1].inside.append(
                Mark(key.join(spaces), len(bare), divides=bool(spans[key].name))
            )
            # A tag may stand inside a word, but a symbol divides two.
            inside = _TWO_LETTERS.fullmatch(bare[-1:] + text[done : done + 1])
            bare += " " * bool(inside and not _TAG.match(spans[key].source))
    return bare + text[done:], stack[0].inside


def pairs_among(marks: Sequence[Mark]) -> Iterator[Mark]:
    waiting = list(marks)
    for mark in waiting:
        waiting += mark.inside
        if mark.closer:
            yield mark


def with_key(translation: str, key: str, model: str) -> str:
    """With the key where it is in `model`, a source or another translation."""
    place = model.index(key)
    spaced = any(side.isspace() for side in model[max(place - 1, 0) : place + 2])
    mark = Mark(f" {key} " if spaced or " " in translation else key, place)
    return Placement(model.replace(key, " "), translation, {}).apply([mark])


def with_difference_replaced(translation: str, other: str, key: str) -> str | None:
    """With the key for the word or two in which the two translations differ, if that is all."""
    found = list(WORD.finditer(translation))
    matcher = SequenceMatcher(None, words(translation), words(other), autojunk=False)
    changes = [each for each in matcher.get_opcodes() if each[0] != "equal"]
    if len(changes) != 1 or changes[0][0] != "replace" or changes[0][2] - changes[0][1] > 2:
        return None
    start, end = found[changes[0][1]].start(), found[changes[0][2] - 1].end()
    return (
        None
        if KEY.search(translation, start, end)
        else translation[:start] + key + translation[end:]
    )


def with_phrase_replaced(translation: str, phrase: set[str], most: int, key: str) -> str | None:
    """With the key for the phrase's words, if they stand together and nowhere else."""
    found = [each for each in WORD.finditer(translation) if each[0].lower() in phrase]
    start, end = (found[0].start(), found[-1].end()) if found else (0, 0)
    own = translation[start:end]
    if not found or len(words(own)) > min(most, len(found) + 1) or KEY.search(own):
        return None
    return translation[:start] + key + translation[end:]


class Placement:
    def __init__(self, source: str, translation: str, evidence: dict[Mark, Evidence]) -> None:
        self._source, self._translation, self._evidence = source, translation, evidence
        self._from, self._to = list(WORD.finditer(source)), list(WORD.finditer(translation))
        self._words = [word[0].lower() for word in self._to]
        self._parts: list[str] = []
        self._done = 0  # characters of the translation that are among the parts

    def apply(self, marks: list[Mark]) -> str:
        low, group = 0, []
        for mark in marks:
            group.append(mark)
            if mark.divides:
                high = max(low, self._gap(mark.start))
                self._place(group[:-1], low, high, 0)
                self._insert_single(mark, high, 0, len(self._to))
                low, group = high, []
        self._place(group, low, len(self._to), 0)
        self._insert(len(self._translation), "")
        return " ".join("".join(self._parts).split())

    def _insert(self, place: int, text: str) -> None:
        """Never before an earlier insertion, which keeps pairs well nested."""
        self._parts += [self._translation[self._done : place], text]
        self._done = max(self._done, place)

    def _place(self, marks: list[Mark], low: int, high: int, depth: int) -> None:
        """Between those words. Pairs never overlap, and single marks keep their order."""
        free = [True] * len(self._to)
        ranges: dict[Mark, tuple[int, int]] = {}
        for pair in (mark for mark in marks if mark.closer and depth < _DEEPEST):
            if found := self._range(pair, low, high, free):
                ranges[pair] = found
                free[found[0] : found[1]] = [False] * (found[1] - found[0])
        gap = low
        for mark in (mark for mark in marks if mark not in ranges):
            gap = min(max(gap, self._gap(mark.start)), high)
            gap = next((end for start, end in ranges.values() if start < gap < end), gap)
            ranges[mark] = gap, gap
        for mark, (start, end) in sorted(ranges.items(), key=lambda item: item[1]):
            if start == end:
                self._insert_single(mark, start, low, high)
                continue
            self._insert(self._to[start].start(), mark.text)
            self._place(mark.inside, start, end, depth + 1)
            self._insert(self._end_of(mark, end, depth), mark.closer)

    def _insert_single(self, mark: Mark, gap: int, low: int, high: int) -> None:
        text = _flat(mark)
        if not high:
            self._insert(0, text)
        elif gap == high:
            self._insert(self._to[gap - 1].end(), text.rstrip())
        elif gap == low or text[0] == " " or mark.closer:
            self._insert(self._to[gap].start(), text.lstrip())
        else:  # it clings to the word before, and perhaps to the next too, as &nbsp; does
            self._insert(self._to[gap - 1].end(), text.rstrip())
            self._done += text[-1] != " " and self._translation.startswith(" ", self._done)

    def _end_of(self, pair: Mark, end: int, depth: int) -> int:
        """After the last word, and after its punctuation if the source's phrase ends in some."""
        place = self._to[end - 1].end()
        if depth == 0 and regex.search(r"\pP\s*$", self._source[pair.start : pair.end]):
            limit = self._to[end].start() if end < len(self._to) else None
            place += len(regex.match(r"\pP*", self._translation[place:limit])[0])
        return place

    def _gap(self, place: int) -> int:
        """The gap between the translation's words that matches a place in the source."""
        before = sum(word.start() < place for word in self._from)
        if 0 < before < len(self._from):
            for neighbour, side in ((self._from[before - 1], 1), (self._from[before], 0)):
                if self._words.count(word := neighbour[0].lower()) == 1:
                    return self._words.index(word) + side
        return round(before * len(self._to) / max(len(self._from), 1))

    def _range(self, pair: Mark, low: int, high: int, free: list[bool]) -> tuple[int, int] | None:
        """The free words, in a row, that are likeliest to translate the pair's phrase."""
        own = [
            n
            for n, word in enumerate(self._from)
            if word.end() > pair.start and word.start() < pair.end
        ]
        if not own or pair.start == pair.end:
            return None
        scale = len(self._to) / len(self._from)
        first, last = own[0] * scale - 0.5, (own[-1] + 1) * scale - 0.5
        weights = [
            weight + (0.4 if first <= n <= last else -0.3 - min(abs(n - first), abs(n - last)) / 20)
            for n, weight in enumerate(self._weights(pair))
        ]
        best, found, total, start = float("-inf"), None, 0.0, low
        for place in range(low, high):
            if not free[place] or total < 0:
                total, start = 0.0, place + (not free[place])
            if free[place] and (total := total + weights[place]) > best:
                best, found = total, (start, place + 1)
        return found

    def _weights(self, pair: Mark) -> list[float]:
        """For each word of the translation, how much speaks for its being in the phrase."""
        phrase = self._source[pair.start : pair.end]
        weights = [0.0] * len(self._words)
        if pair in self._evidence:
            alone, rest = map(words, self._evidence[pair])
            alone += words(phrase)
            for place, word in enumerate(self._words):
                gone = self._words.count(word) > rest.count(word)
                stem = word[: max(4, len(word) - 3)]
                given = any(
                    each == word or (len(stem) > 3 and each.startswith(stem)) for each in alone
                )
                weights[place] = (0.7 if given else -0.3) + (0.5 if gone else -0.5)
        for place, word in enumerate(self._words):
            if KEY.match(word):
                weights[place] = 9 if word[0] in phrase else -9
        return weights


def _flat(mark: Mark) -> str:
    """A mark and all that is inside it, for a pair that has no words of its own."""
    parts, waiting = [], list[Mark | str]([mark])
    while waiting:
        if isinstance(each := waiting.pop(), str):
            parts.append(each)
        else:
            waiting += [each.closer, *reversed(each.inside), each.text]
    return "".join(parts)
