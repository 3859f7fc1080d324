"""Asking the model for readings of a sentence, until its stand-ins have come through."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from stillhouse.backends.protocol import Backend, Translation
from stillhouse.model.search.hypothesis import length_penalty
from stillhouse.text.lexicon import Lexicon
from stillhouse.text.loops import without_loops
from stillhouse.text.numbers import with_months
from stillhouse.text.spans import KEY, Kind, Spans, without_spans
from stillhouse.translation.alignment import with_difference_replaced, with_phrase_replaced, words
from stillhouse.translation.layout import enclosures
from stillhouse.translation.requests import Asking, Request
from stillhouse.translation.stand_ins import Shown, StandIns, filled, recovered

_FAULT = 4.0  # what one costs, as a log-probability
_ATTEMPTS, _MOST_CONTRASTS, _FUNCTION_WORDS = 3, 6, 60
# Attempt 1 repeats a name's first stand-in, so this allows one other. More gain no chrF.
_NAME_ATTEMPTS = 2
_LOOSE_PUNCTUATION = regex.compile(r" (?=[.,])|(?<=^|,) ?, ?")


class Reading(NamedTuple):
    """One way to show a sentence to the model."""

    text: str  # with keys
    stop: str
    shown: Shown  # a key that it lacks is left out
    head_start: float = 0.0  # over other readings, as a log-probability

    def for_model(self) -> str:
        if not KEY.search(self.text):
            return self.text + self.stop
        return _LOOSE_PUNCTUATION.sub("", filled(self.text, self.shown)) + self.stop

    def kept_of(self, text: str) -> str:
        """The text without the keys that this reading leaves out."""
        left_out = (key for key in KEY.findall(self.text) if key not in self.shown)
        return text.translate(dict.fromkeys(map(ord, left_out)))


class Draft(NamedTuple):
    reading: Reading
    translation: Translation
    text: str  # with keys
    missing: Sequence[str]  # keys that were shown, and did not come through
    faults: int
    merit: float  # the log-probability, with the reading's head start and less the faults


class Drafter:
    def __init__(self, backend: Backend, stand_ins: StandIns, target: Lexicon) -> None:
        self._search, self._language = backend.options.search, backend.languages[1]
        self._stand_ins = stand_ins
        self._function_words = {
            word.lower() for word in target.words[:_FUNCTION_WORDS] if len(word) < 4
        }

    def ask(self, readings: list[Reading], spans: Spans, count: int) -> Asking[list[list[Draft]]]:
        """For each reading, its best drafts. One that loses a stand-in gives way to the next."""
        texts = [reading.for_model() for reading in readings]
        checked = readings[0].shown or enclosures(texts[0])
        found = yield Request(texts, self._search.beam if checked else count)
        ranked = []
        for reading, text, translations in zip(readings, texts, found, strict=True):
            sound: list[Draft] = []
            faulty: list[Draft] = []
            for translation in translations:
                draft = self._draft(reading, text, translation, spans)
                (faulty if draft.missing or draft.faults else sound).append(draft)
                if len(sound) == count:
                    break
            ranked.append(sound or sorted(faulty, key=_rank, reverse=True)[:count])
        return ranked

    def repair(self, drafts: list[Draft], spans: Spans, count: int) -> Asking[list[Draft]]:
        """Tries other stand-ins while some are lost."""
        reading = drafts[0].reading
        if any(spans[key].kind is Kind.TERM for key in drafts[0].missing):
            drafts = [(yield from self._with_terms(drafts[0], spans))]
        for attempt in range(1, _ATTEMPTS + 1):
            if drafts[0].missing or (drafts[0].faults and attempt == 1):
                shown = self._stand_ins.choose(reading.kept_of(reading.text), spans, attempt)
                (more,) = yield from self.ask([reading._replace(shown=shown)], spans, count)
                drafts = max(drafts, more, key=lambda each: _rank(each[0]))
            lost = {spans[key].kind for key in drafts[0].missing}
            if attempt == _NAME_ATTEMPTS and lost <= {Kind.NAME}:
                return drafts
        if drafts[0].missing:
            return [(yield from self._by_contrast(drafts[0], spans))]
        return drafts

    def _draft(self, reading: Reading, source: str, found: Translation, spans: Spans) -> Draft:
        text = without_loops(without_spans(found.text), source, self._language)
        missing, faults = list[str](), 0
        if reading.shown:
            months = [spans[key].name for key in reading.shown if spans[key].kind is Kind.NUMBER]
            text = with_months(text, list(filter(None, months)), self._language)
            text, missing, faults = recovered(text, reading.text, reading.shown, spans)
        faults += enclosures(text) != enclosures(source)
        merit = found.score * length_penalty(len(found.tokens) + 1, self._search)
        merit += reading.head_start - _FAULT * (len(missing) + faults)
        return Draft(reading, found, text, missing, faults, merit)

    def _with_terms(self, draft: Draft, spans: Spans) -> Asking[Draft]:
        """Replaces the model's own words for a term. Unlike a stand-in, they keep their article."""
        shown, text, missing = draft.reading.shown, draft.text, list(draft.missing)
        keys = [
            key
            for key in missing
            if shown[key] == spans[key].source and spans[key].kind is Kind.TERM
        ]
        for key in keys:
            found = yield Request([f"{shown[key]}.", shown[key]], self._search.beam)
            own = {
                word
                for translations in found
                for each in translations[:2]
                for word in words(each.text)
            }
            most = len(words(shown[key])) + 2
            if changed := with_phrase_replaced(text, own - self._function_words, most, key):
                text = changed
                missing.remove(key)
        return draft._replace(text=text, missing=missing)

    def _by_contrast(self, draft: Draft, spans: Spans) -> Asking[Draft]:
        """Finds a stand-in that the model translated: it is what changes when it is swapped."""
        reading, text, missing = draft.reading, draft.text, list(draft.missing)
        swaps = [
            (key, reading._replace(shown=reading.shown | {key: other}))
            for key in missing[:_MOST_CONTRASTS]
            for other in self._stand_ins.others(key, reading.shown)
        ]
        found = (yield from self.ask([other for _, other in swaps], spans, 1)) if swaps else []
        for (key, _), (other, *_) in zip(swaps, found, strict=True):
            if key in missing and (changed := with_difference_replaced(text, other.text, key)):
                text = changed
                missing.remove(key)
        return draft._replace(text=text, missing=missing)


def _rank(draft: Draft) -> tuple[int, float]:
    return -len(draft.missing), draft.merit
