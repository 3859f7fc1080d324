"""Translating one sentence: where there are several ways to read it, the model's surest wins."""

from itertools import islice

import regex

from stillhouse.backends.protocol import Backend, Translation
from stillhouse.text import casing
from stillhouse.text.languages import punctuation, uses_spaces
from stillhouse.text.lexicon import Lexicon
from stillhouse.text.loops import without_loops
from stillhouse.text.spans import KEY, PRINTF, Kind, Spans, without_spans
from stillhouse.translation import alignment
from stillhouse.translation.drafts import Draft, Drafter, Reading
from stillhouse.translation.layout import Sentence, enclosures
from stillhouse.translation.names import Names
from stillhouse.translation.requests import Asking, Request
from stillhouse.translation.single_words import consensus
from stillhouse.translation.stand_ins import StandIns, filled, is_placeholder

# Head starts of readings, as log-probabilities. They were chosen on dev sets.
_WITHOUT_EMPHASIS, _AS_QUESTION, _WITH_UNSEEN_NAMES, _WITH_RARE_NAMES = 2.0, -0.5, 3.0, -1.0
_WITHOUT_SPANS, _WITHOUT_WORDS, _PER_CASE_ODDS = -0.5, -4.0, -0.3
_DOUBT = -0.4  # above this score, a model has probably known all the words
_MOST_PAIRS, _LONGEST_QUESTION = 12, 100  # characters
_FINAL_STOP = regex.compile(
    r"(?<!\b\pL\.\pL)\s?\p{Sentence_Terminal}{1,3}(?=[\"'\p{Pi}\p{Pf}\p{Pe}]{0,3}$)"
)
_UNNUMBERED = regex.compile(rf"(?!%\d++\$|%\(){PRINTF}|\{{\}}")


class SentenceTranslator:
    def __init__(self, backend: Backend, lexicons: tuple[Lexicon, Lexicon]) -> None:
        self._beam, (self._source, self._target) = backend.options.search.beam, lexicons
        self._stand_ins = StandIns(backend, self._source)
        self._drafter = Drafter(backend, self._stand_ins, self._target)
        self._names = Names(backend.languages, lexicons)
        self._marks = punctuation(backend.languages[0])
        self._language = backend.languages[1]
        self._spaced = uses_spaces(backend.languages[0])

    def translate(self, sentence: Sentence, spans: Spans, count: int) -> Asking[list[Translation]]:
        """Up to `count` translations, in which each of the sentence's keys stands once."""
        if not (spans or sentence.stop or sentence.guarded) and self._is_ordinary(sentence.text):
            return self._plainly(sentence, spans, count)
        return self._carefully(sentence, spans, count)

    def _is_ordinary(self, text: str) -> bool:
        if not casing.is_ordinary(text) or self._is_one_word(text):
            return False
        return not (self._source.is_exact and self._names.unseen(text))

    def _plainly(self, sentence: Sentence, spans: Spans, count: int) -> Asking[list[Translation]]:
        """Most sentences leave nothing to choose, and this takes a third of the time."""
        text = sentence.text
        (found,) = yield Request([text], count)
        if self._names.may_be_lost(text, found[0].text, found[0].score < _DOUBT):
            return (yield from self._carefully(sentence, spans, count))
        outputs = (
            without_loops(without_spans(f.text), text, self._language) or text for f in found
        )
        return [Translation(o, f.score, f.tokens) for o, f in zip(outputs, found, strict=True)]

    def _carefully(self, sentence: Sentence, spans: Spans, count: int) -> Asking[list[Translation]]:
        source, marks = alignment.taken_out(sentence.text, spans)
        text = yield from self._truecased(" ".join(source.split()), sentence.stop, spans)
        single = self._is_one_word(text)
        if self._source.is_exact and self._names.unseen(text) and not self._stand_ins.copies_names:
            text = self._names.mask(text, spans)
        readings = self._readings(text, sentence.stop, spans)
        found = yield from self._drafter.ask(readings, spans, count)
        drafts = max(found, key=lambda each: each[0].merit)
        if sentence.guarded and enclosures(drafts[0].text) != enclosures(text):
            return (
                yield from self._carefully(Sentence(sentence.guarded, sentence.stop), spans, count)
            )
        drafts = yield from self._drafter.repair(drafts, spans, count)
        if single and not KEY.search(text):
            drafts[0] = yield from self._as_one_word(drafts[0])
        drafts = yield from self._with_names(drafts, spans, count)
        evidence = yield from self._evidence(source, marks, drafts[0].reading)
        translations = []
        for draft in drafts:
            output = _FINAL_STOP.sub("", draft.text) if sentence.stop else draft.text
            if draft.reading.stop != sentence.stop:  # it was only guessed to be a question
                output = output.replace("¿", "")
            output = _completed(output, draft, [each[0] for each in found], spans)
            output = self._cased_like(source, output) or KEY.sub("", source)
            output = alignment.Placement(source, output, evidence).apply(marks) if marks else output
            translations.append(
                Translation(output, draft.translation.score, draft.translation.tokens)
            )
        return translations

    def _truecased(self, source: str, stop: str, spans: Spans) -> Asking[str]:
        """Where the lexicon is in doubt about a capital, the model is surer with the right one."""
        text = casing.truecased(source, self._source)
        doubts = casing.is_miscased(source, self._source) and casing.doubts(text, self._source)
        if not doubts:
            return text
        shown = self._stand_ins.choose(text, spans, 0)
        readings = [
            Reading(casing.swapped(text, places), stop, shown, _PER_CASE_ODDS * odds)
            for places, odds in [([], 0.0), *(([place], odds) for place, odds in doubts.items())]
        ]
        plain, *merits = (
            best.merit for best, *_ in (yield from self._drafter.ask(readings, spans, 1))
        )
        return casing.swapped(
            text, [p for p, merit in zip(doubts, merits, strict=True) if merit > plain]
        )

    def _readings(self, text: str, stop: str, spans: Spans) -> list[Reading]:
        shown = self._stand_ins.choose(text, spans, 0)
        readings = [Reading(text, stop, shown)]
        # A span may be a noun or a count, or have no part in the sentence at all.
        if loose := [spans[key] for key in shown if spans[key].kind is Kind.WORD]:
            if any(map(is_placeholder, loose)):
                readings.append(Reading(text, stop, self._stand_ins.choose(text, spans, 1)))
            rest = {key: each for key, each in shown.items() if spans[key].kind is not Kind.WORD}
            words = any(span.source.isalpha() for span in loose)
            readings.append(Reading(text, stop, rest, _WITHOUT_WORDS if words else _WITHOUT_SPANS))
        if (calm := casing.without_emphasis(text, self._source)) != text:
            readings += [
                Reading(calm, stop, r.shown, r.head_start + _WITHOUT_EMPHASIS) for r in readings
            ]
        asked = self._marks["?"]
        if stop == self._marks["."] and len(text) < _LONGEST_QUESTION and self._source.reads(asked):
            readings += [
                Reading(r.text, asked, r.shown, r.head_start + _AS_QUESTION) for r in readings
            ]
        return readings

    def _is_one_word(self, text: str) -> bool:
        return " " not in text and (self._spaced or len(text) < 3)

    def _as_one_word(self, draft: Draft) -> Asking[Draft]:
        """A model that knows only sentences makes one of a word, and another in each reading."""
        word = _FINAL_STOP.sub("", draft.reading.text)
        stop = draft.reading.text[len(word) :]
        most = 2 + len(word) // 6
        # With its own punctuation, a word may well be a sentence.
        if (stop or not self._source.words) and len(draft.text.split()) <= most + 1:
            return draft
        usual, end = self._source.usual_case(word), stop or draft.reading.stop
        texts = [word + end, usual, usual + end]
        texts += [f'"{usual}"'] * self._source.reads('"')
        texts += [f"{usual}, {usual}{end}"] * self._source.reads(",")
        found = yield Request(texts, self._beam)
        text, ending = without_spans(consensus(found, most)), _FINAL_STOP.search(draft.text)
        return draft._replace(text=text + (ending[0] if ending else "")) if text else draft

    def _with_names(self, drafts: list[Draft], spans: Spans, count: int) -> Asking[list[Draft]]:
        """Respells the names that the model garbled, and tries those that it lost as spans."""
        best, before = drafts[0], drafts[0].reading
        if not self._names.may_be_lost(before.text, best.text, best.translation.score < _DOUBT):
            return drafts
        drafts = [best._replace(text=self._names.respelled(best.text, before.text)), *drafts[1:]]
        if all(name in drafts[0].text for name in self._names.unseen(before.text)):
            return drafts
        text = self._names.mask(before.text, spans, best.text)
        shown = self._stand_ins.choose(before.kept_of(text), spans, 0)
        head_start = before.head_start + (
            _WITH_UNSEEN_NAMES if self._source.is_exact else _WITH_RARE_NAMES
        )
        reading = Reading(text, before.stop, shown, head_start)
        (found,) = yield from self._drafter.ask([reading], spans, count)
        better = found[0].merit > best.merit and len(found[0].missing) <= len(best.missing)
        return found if better else drafts

    def _evidence(
        self, source: str, marks: list[alignment.Mark], reading: Reading
    ) -> Asking[dict[alignment.Mark, alignment.Evidence]]:
        if not (pairs := list(islice(alignment.pairs_among(marks), _MOST_PAIRS))):
            return {}
        texts, stop = [], self._marks["."] * self._source.reads(self._marks["."])
        for pair in pairs:
            for text in (source[pair.start : pair.end], source[: pair.start] + source[pair.end :]):
                text = casing.truecased(filled(text, reading.shown), self._source)
                texts.append(text + stop * text[-1:].isalnum())
        found = [best.text for best, *_ in (yield Request(texts))]
        return dict(zip(pairs, zip(found[::2], found[1::2], strict=True), strict=True))

    def _cased_like(self, source: str, output: str) -> str:
        if casing.in_capitals(source):
            return output.upper()
        if not self._source.has_capitals or KEY.match(source):
            return output
        if casing.starts_small(source):
            return casing.with_usual_start(output, self._target)
        return casing.capitalised(output) if self._target.has_capitals else output


def _completed(output: str, draft: Draft, others: list[Draft], spans: Spans) -> str:
    """With the keys that the model was not shown, or lost."""
    keys = KEY.findall(draft.reading.text)
    for key in keys:
        if key in draft.missing or key not in draft.reading.shown:
            guide = next((other.text for other in others if key in other.text), draft.reading.text)
            output = alignment.with_key(output, key, guide)
    # Programs fill %s and %d by their order.
    ordered = [key for key in keys if _UNNUMBERED.match(spans[key].source)]
    in_order = iter(ordered)
    return KEY.sub(lambda key: next(in_order) if key[0] in ordered else key[0], output)
