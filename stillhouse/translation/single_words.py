"""The translation of a single word, from the sentences that a model makes of it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from math import exp

import regex

from stillhouse.backends.protocol import Translation

_WORD = regex.compile(r"\w++(?:['’-]\w++)*+")


def consensus(found: Sequence[Sequence[Translation]], most_words: int) -> str:
    """The word or short hypothesis that is most like all the others (minimum Bayes risk)."""
    weights: dict[str, float] = defaultdict(float)
    for each in chain.from_iterable(found):
        weights[" ".join(_WORD.findall(each.text))] += exp(3 * each.score)
    candidates = [
        text for text in weights if text.count(" ") < len(set(text.lower().split())) <= most_words
    ]
    candidates += [word for text in weights for word in text.split()]
    trigrams = {text: _trigrams(text) for text in [*weights, *candidates]}

    def agreement(candidate: str) -> float:
        ours = trigrams[candidate]
        # Precision counts more than recall, as the hypotheses say too much.
        return sum(
            weight * len(ours & trigrams[text]) / (3 * len(ours) + len(trigrams[text]) + 1)
            for text, weight in weights.items()
        )

    return max(candidates, key=agreement, default="")


def _trigrams(text: str) -> set[str]:
    padded = f" {text.lower()} "
    return {padded[start : start + 3] for start in range(len(text))}
