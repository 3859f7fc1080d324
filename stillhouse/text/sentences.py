"""Splitting text into sentences: sentencex, and what the model's vocabulary adds to it."""

from collections.abc import Iterator
from itertools import pairwise

import regex
import sentencex

from stillhouse.text.languages import base_language
from stillhouse.text.lexicon import Lexicon
from stillhouse.text.segments import cut_near_middle
from stillhouse.text.spans import KEYS, MARKS, Kind, Spans

LONGEST_SENTENCE = 1000  # characters
_COMMON_WORDS = 500
# Languages that write "3." for "third".
_ORDINAL_STOP = regex.compile("bs|cs|da|de|et|eu|fi|fo|hr|hu|is|lb|lv|n[bno]|pl|s[klr]|tr")
_CLOSERS = rf"""["'\p{{Pi}}\p{{Pf}}\p{{Pe}}{KEYS}]"""
_END = regex.compile(
    rf"(?P<mark>[\p{{Sentence_Terminal}}…;:។]++)(?P<closers>(?:{_CLOSERS}|[ \xa0\u202f]»(?!\w))*+)"
    r"(?P<space>\s*+)"
)
_QUOTED = regex.compile(
    r"""(?r)(?<=^\W{0,9}|[.?!:] )["\p{Pi}\p{Pf}„][^"“”„«»]++["\p{Pi}\p{Pf}] ?"""
)
_MARK = regex.compile(rf"([{KEYS}])(?<=\w ?.) (?=(\w++))")
_BEFORE = regex.compile(r"(?r)[\w.]{0,30}")
_AFTER = regex.compile(r"[^\w,;:]{0,30}+(\w{0,30})(\.?)")


class Splitter:
    def __init__(self, language: str, lexicon: Lexicon) -> None:
        self._language, self._lexicon = base_language(language), lexicon
        self._common = {word.lower() for word in lexicon.words[:_COMMON_WORDS]}

    def split(self, text: str, spans: Spans) -> Iterator[str]:
        """Parts that join to give the text."""
        lowercase = text.islower()
        ends = {self._end(match, spans, lowercase) for match in _END.finditer(text)}
        if self._lexicon.has_capitals:
            # In chat, an emoji serves as a full stop.
            marks = (each for each in _MARK.finditer(text) if spans.kind(each[1]) is Kind.MARK)
            ends |= {each.end() for each in marks if each[2].istitle() and self._starts(each[2])}
        for start, end in pairwise([0, *sorted(filter(None, ends)), len(text)]):
            yield from _halved(text[start:end])

    def _end(self, match: regex.Match[str], spans: Spans, lowercase: bool) -> int | None:
        text, mark, end = match.string, match["mark"], match.end()
        if end == len(text) or (mark == ";" and self._language != "el"):
            return None
        if mark == ":":
            return end if match["space"] and self._starts_speech(text, end) else None
        if not match["space"] and not mark.isascii() and mark != "…":
            return _unspaced_end(match, spans)
        before = _BEFORE.match(text, 0, match.start())[0]
        word, stop = _AFTER.match(text, match.end()).groups()
        if (
            not match["space"]
            and text[match.end()] != ","
            and not (len(before) > 2 and word.istitle() and self._starts(word))
        ):
            return None
        near = text[max(match.end() - LONGEST_SENTENCE, 0) : match.end()]
        if match["closers"] and mark in ("?", "!") and _QUOTED.match(near):
            return end  # "Where?" he asked.
        if text[match.end()] in ",;:":
            return None
        if word[:1].islower() and not self._starts_with_span(text, match.end(), spans):
            if match["closers"] or not (lowercase or self._is_common(before, mark)):
                return None
            word = word.capitalize()
        if mark.strip(".…"):
            return end
        if mark != "." or self._may_be_abbreviation(before):
            return end if word[:1].isupper() and not stop and self._starts(word) else None
        if match["closers"] or not before:
            return end
        # The library finds no end inside quotation marks, so it is shown just the two words.
        forms = {before, before.capitalize()} if lowercase or before.isupper() else {before}
        probes = (f"{form}. {word or 'X'}{stop} x" for form in forms)
        return (
            end
            if all(len(sentencex.segment(self._language, each)) > 1 for each in probes)
            else None
        )

    def _starts_speech(self, text: str, place: int) -> bool:
        word = _AFTER.match(text, place)[1]
        return (
            word[:1].isupper()
            and self._lexicon.has_capitals
            and (not text[place].isalpha() or self._starts(word))
        )

    def _starts_with_span(self, text: str, place: int, spans: Spans) -> bool:
        start = next((c for c in text[place : place + 9] if spans.kind(c) not in MARKS), "")
        return start in spans

    def _may_be_abbreviation(self, word: str) -> bool:
        """An initial, an ordinal or U.S.: what follows decides."""
        if word.isdecimal():
            return len(word) < 4 and bool(_ORDINAL_STOP.fullmatch(self._language))
        short = len(word) == 1 or (len(word) == 2 and word.isupper() and self._is_rare(word))
        return (short and word.lower() != word.upper()) or bool(
            regex.fullmatch(r"(\pL\pL?\.)+\pL", word)
        )

    def _is_rare(self, word: str) -> bool:
        return self._lexicon.subwords(self._lexicon.usual_case(word)) > 1

    def _is_common(self, word: str, mark: str) -> bool:
        """Whether this word and mark end a sentence even before a small letter."""
        return mark == "?" or (
            mark in ".!"
            and len(word) > 3
            and word.isalpha()
            and bool(self._lexicon.words)
            and not self._is_rare(word)
        )

    def _starts(self, word: str) -> bool:
        """Whether the word's capital shows that it begins a sentence."""
        if not self._lexicon.has_capitals:
            return len(word) < 4
        return word.lower() in self._common and self._lexicon.usual_case(word).islower()


def _unspaced_end(match: regex.Match[str], spans: Spans) -> int | None:
    """After 。and what closes with it, unless the sentence around a quotation goes on."""
    text, end = match.string, match.start("closers")
    closing = (None, Kind.CLOSE, Kind.MARK)
    while end < match.end() and text[end] not in "“‘«" and spans.kind(text[end]) in closing:
        end += 1
    return None if match["closers"] and text[end] in "とっ，、" else end


def _halved(text: str) -> Iterator[str]:
    if len(text) <= LONGEST_SENTENCE:
        yield text
    else:
        middle = cut_near_middle(text)
        yield from _halved(text[:middle])
        yield from _halved(text[middle:])
