"""The words that a model was trained on, each in its usual case: its truecaser."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import unescape
from itertools import pairwise

import regex

from stillhouse.text.lossless import GLUE

_LEAST_COUNT, _MOST_WORDS = 2, 100_000
_CASED_WORD = regex.compile(r"\p{Cased}[\p{Cased}\p{M}]*+")
_BEFORE_SENTENCE = regex.compile(rf"{GLUE}?[\p{{Sentence_Terminal}}:\"\p{{Pi}}\p{{Pf}}„]++{GLUE}?")


def learn_words(sentences: Iterable[Sequence[str]], inherited: Sequence[str] = ()) -> list[str]:
    """From tokens; most frequent first. A parent's words follow."""
    tokens: Counter[str] = Counter()
    first: Counter[str] = Counter()  # a capital says nothing there
    starts: dict[str, bool] = {}
    for sentence in sentences:
        tokens.update(sentence)
        for token in set(sentence).difference(starts):
            starts[token] = bool(_BEFORE_SENTENCE.fullmatch(unescape(token)))
        first.update(sentence[:1])
        first.update(token for before, token in pairwise(sentence) if starts[before])
    totals: Counter[str] = Counter()
    forms: dict[str, Counter[str]] = {}
    for token, count in tokens.items():
        for place, form in enumerate(_CASED_WORD.findall(unescape(token))):
            totals[form.lower()] += count
            unsure = first[token] if form.istitle() and not place else 0
            # A word that only ever starts sentences still needs a form.
            forms.setdefault(form.lower(), Counter())[form] += 100 * (count - unsure) + 1
    seen = (word for word, count in totals.most_common() if count >= _LEAST_COUNT)
    own = [forms[word].most_common(1)[0][0] for word in seen]
    others = [form for form in inherited if totals[form.lower()] < _LEAST_COUNT]
    return [*own, *others][:_MOST_WORDS]
