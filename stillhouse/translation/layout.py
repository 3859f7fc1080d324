"""Taking a text apart: the sentences that a model translates, and all that stays around them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from stillhouse.text import numbers
from stillhouse.text.characters import Alphabet
from stillhouse.text.languages import conjunction, punctuation, uses_spaces
from stillhouse.text.lexicon import Lexicon
from stillhouse.text.sentences import LONGEST_SENTENCE, Splitter
from stillhouse.text.spans import KEYS, MARKS, Kind, Span, Spans, mask
from stillhouse.translation.glossary import Glossary

_LINE_BREAKS = r"\t\n\v\f\r\x85\u2028\u2029"
_LIST_MARKS = regex.compile(
    r"(?:\W*?(?:\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-I]|[ivx]{2,5}|[IVX]{2,5})[.)]|\[[xX]\])\s++(?!\pL\.)){1,3}"
)
_PLAIN = regex.compile(r"\pL[\pL\pM]*+(?:(?:,? |['-])[\pL\pM]++)++\p{Sentence_Terminal}")
_CONTENT = regex.compile(rf"[\pL\pN\pM¿¡{KEYS}]")
_WORDS = regex.compile(r"\pL[\pL\pM]|\p{Lo}")
_STOP = regex.compile(r"\s?\p{Sentence_Terminal}(?!\p{Sentence_Terminal})")
_ENDED = regex.compile(r"(?r)\p{Sentence_Terminal}[^\w]*+")
_PAIRED = regex.compile(rf"[\"'\p{{Pi}}\p{{Pf}}\p{{Ps}}\p{{Pe}}{KEYS}]")
_DOUBLE, _SINGLE = '"“”„‟«»', "'‘’‚‹›"
_ENCLOSURE = regex.compile(rf"[{_DOUBLE}\p{{Ps}}\p{{Pe}}]")
_LETTERS = regex.compile(r"[\pL\pM ]++")
_JOINT = regex.compile(r" |[-/:.,_+x]?")
_FILLER = regex.compile(r"\.\.++|…++|[?!]{2,}+(?= ?\w)")
_AMPERSAND = regex.compile(rf"(?<=\S )[&{KEYS}](?= \S)")


@dataclass(frozen=True)
class Sentence:
    text: str  # with keys for its spans
    stop: str = ""  # final punctuation that the model is shown, and that the translation loses
    guarded: str = ""  # the text with keys for its brackets and quotation marks, if it has any


def enclosures(text: str) -> int:
    """How many brackets and double quotation marks it has."""
    return len(_ENCLOSURE.findall(text))


class Layout:
    def __init__(
        self, languages: tuple[str, str], lexicon: Lexicon, glossary: Glossary | None
    ) -> None:
        self._languages, self._lexicon, self._glossary = languages, lexicon, glossary
        self._alphabet = Alphabet(lexicon, languages)
        self._splitter = Splitter(languages[0], lexicon)
        self._spaced = tuple(map(uses_spaces, languages))
        self._marks, target_marks = map(punctuation, languages)
        self._as_target = {ord(own): target_marks[m] for m, own in reversed(self._marks.items())}
        # A model that has not learned these marks drops the clause after them.
        self._clauses = "".join(mark for mark in ";:–—" if not lexicon.reads(mark))

    def parts(self, text: str, spans: Spans, html: bool) -> list[str | Sentence]:
        """In order. What is no sentence is copied into the translation."""
        if self._is_plain(text):
            return [Sentence(text)]
        parts: list[str | Sentence] = []
        for block in self._blocks(mask(text, spans), spans, html):
            if not (self._glossary or any(map(str.isalpha, block))):
                parts.append(block)
                continue
            block = self._alphabet.visible(block)
            start = listed.end() if (listed := _LIST_MARKS.match(block)) else 0
            parts.append(block[:start])
            block = self._glossary.mask(block[start:], spans) if self._glossary else block[start:]
            *others, last = self._splitter.split(block, spans)
            for sentence, following in pairwise([*others, last]):
                parts += self._framed(self._spaced_out(sentence, following), spans)
            parts += self._framed(last, spans)
        return parts

    def _is_plain(self, text: str) -> bool:
        """Most lines are just words and a full stop, and need none of the rest."""
        fits = not self._glossary and len(text) <= LONGEST_SENTENCE and _PLAIN.fullmatch(text)
        return bool(fits) and self._alphabet.is_plain(text) and text == self._alphabet.visible(text)

    def _blocks(self, text: str, spans: Spans, html: bool) -> Iterator[str]:
        """Parts that no sentence runs out of: lines, cells, paragraphs of HTML."""
        lines = "" if html else _LINE_BREAKS
        clauses = rf"|[{self._clauses}](?=\s)" if self._clauses else ""
        start = 0
        for match in regex.finditer(rf"[{lines}{KEYS}]{clauses}", text):
            span, following = (spans.get(text[at : at + 1]) for at in match.span())
            if (
                not span
                or span.kind is Kind.BREAK
                or (following and _are_siblings(span, following))
            ):
                yield text[start : match.end()]
                start = match.end()
        yield text[start:]

    def _spaced_out(self, sentence: str, following: str) -> str:
        """With what the target language has before the next sentence."""
        if self._spaced == (True, False):
            return sentence.removesuffix(" ")
        touching = not sentence[-1].isspace() and following[0] != ","
        return sentence + " " * (self._spaced[1] and touching)

    def _framed(self, text: str, spans: Spans) -> list[str | Sentence]:
        """What stands before a sentence, the sentence, and what stands after it."""
        if not _WORDS.search(text):
            return [text]
        whole, text = text, self._with_numbers_masked(text, spans)
        partners = _partners(text, spans)
        start, end = _extent(text, partners, spans)
        core = self._core(text, start, end, partners, spans, False)
        if not _WORDS.search(core):
            return [whole]
        lead, trail = text[:start], text[end:]
        guarded = self._core(text, start, end, partners, spans, True) if enclosures(core) else ""
        if (stop := _STOP.match(trail)) and self._lexicon.reads(stop[0][-1]):
            return [
                lead,
                Sentence(core + stop[0], "", guarded and guarded + stop[0]),
                trail[stop.end() :],
            ]
        mark = "" if _ENDED.match(core) else self._stop_for(trail)
        return [lead, Sentence(core, mark, guarded), self._in_target(trail)]

    def _core(
        self, text: str, start: int, end: int, partners: dict[int, int], spans: Spans, every: bool
    ) -> str:
        """With keys for what the model cannot read, and for `every` bracket and quotation mark."""
        characters = list(text[start:end])
        for place, other in partners.items():
            if start <= place < end:
                mark = text[place]
                kind = Kind.MARK if other == place else Kind.OPEN if other > place else Kind.CLOSE
                readable = self._alphabet.form(mark) and self._alphabet.form(text[other])
                if mark in spans or every or kind is Kind.MARK or not readable:
                    characters[place - start] = spans.add(kind, spans.unmask(mark), name="pair")
        core = _FILLER.sub(lambda filler: spans.add(Kind.MARK, filler[0]), "".join(characters))
        core = _AMPERSAND.sub(lambda match: self._as_conjunction(match[0], spans), core)
        return _merged(self._alphabet.readable(core, spans), spans)

    def _as_conjunction(self, character: str, spans: Spans) -> str:
        """The model reads "and" for an ampersand, which then takes the place of its own "and"."""
        written, (ours, theirs) = spans.unmask(character), map(conjunction, self._languages)
        return (
            spans.add(Kind.TERM, ours, written, theirs)
            if written in ("&", "&amp;") and ours and theirs
            else character
        )

    def _with_numbers_masked(self, text: str, spans: Spans) -> str:
        def key(match: regex.Match[str]) -> str:
            if match["code"]:
                return spans.add(Kind.CODE, match[0])
            month = numbers.month_name(text, match.start(), match.end(), self._languages)
            return spans.add(
                Kind.NUMBER, match[0], numbers.localised(match[0], self._languages), month
            )

        return numbers.NUMBER.sub(key, text) if regex.search(r"\d", text) else text

    def _stop_for(self, trail: str) -> str:
        asked = next((mark for mark in "?!" if mark in trail or self._marks[mark] in trail), ".")
        forms = (self._marks[asked], asked, self._marks["."], ".")
        # A model whose vocabulary tells nothing is taken to need no final punctuation.
        needed = self._lexicon.words or asked != "."
        return next(filter(self._lexicon.reads, forms), "") if needed else ""

    def _in_target(self, trail: str) -> str:
        """With the target language's punctuation. Three full stops are the same in all."""
        return trail if ".." in trail else trail.translate(self._as_target)


def _are_siblings(first: Span, second: Span) -> bool:
    """As in a menu's </a><a>."""
    return (first.kind, second.kind) == (Kind.CLOSE, Kind.OPEN) and first.name == second.name


def _merged(text: str, spans: Spans) -> str:
    """One key for spans that touch, as in %d/%d, and for unreadable words in a row."""

    def belong_together(left: Span, between: str, right: Span) -> bool:
        if between == " ":
            return left.kind is right.kind is Kind.WORD and bool(
                _LETTERS.fullmatch(left.source[-9:] + right.source)
            )
        return {left.kind, right.kind} <= {Kind.WORD, Kind.NUMBER}

    parts: list[str] = []
    for part in regex.split(f"([{KEYS}])", text):
        if part in spans and len(parts) > 1 and _JOINT.fullmatch(between := parts[-1]):
            left, right = spans[parts[-2]], spans[part]
            if belong_together(left, between, right):
                kind = left.kind if left.kind is right.kind is Kind.NUMBER else Kind.WORD
                parts[-2] = spans.add(
                    kind, left.source + between + right.source, left.target + between + right.target
                )
                parts.pop()
                continue
        parts.append(part)
    return "".join(parts)


def _partners(text: str, spans: Spans) -> dict[int, int]:
    """For each tag, bracket and quotation mark, its partner's place; without one, its own."""
    partners: dict[int, int] = {}
    opened: list[tuple[int, str]] = []
    for match in _PAIRED.finditer(text):
        mark, place = match[0], match.start()
        after_word = bool(text[place - 1 : place].strip())
        before_word = bool(_CONTENT.match(text, place + 1))
        if span := spans.get(mark):
            if span.kind not in (Kind.OPEN, Kind.CLOSE):
                continue
            name, opens, closes = span.name, span.kind is Kind.OPEN, span.kind is Kind.CLOSE
        elif mark in _DOUBLE:
            name, opens, closes = '"', True, True
        elif mark in _SINGLE:  # or an apostrophe
            name, opens, closes = (
                "'",
                before_word and not text[place - 1 : place].isalnum(),
                after_word and not before_word,
            )
        else:
            opens = bool(regex.match(r"[\p{Ps}\p{Pi}]", mark))
            name, closes = "(", not opens
        depth = next((n for n in reversed(range(len(opened))) if opened[n][1] == name), None)
        if closes and depth is not None:
            other = opened[depth][0]
            partners[place], partners[other] = other, place
            del opened[depth:]
        elif opens:
            opened.append((place, name))
        if name != "'":
            partners.setdefault(place, place)
    return partners


def _extent(text: str, partners: dict[int, int], spans: Spans) -> tuple[int, int]:
    """From the first word to the last, and as far as the marks between them have partners."""
    kept = (*MARKS, Kind.BREAK)
    content = [each.start() for each in _CONTENT.finditer(text) if spans.kind(each[0]) not in kept]
    inner = [other for place, other in partners.items() if content[0] < place < content[-1]]
    return min([content[0], *inner]), max([content[-1], *inner]) + 1
