"""BLEU, on detokenised text and on Moses tokens."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stillhouse.evaluation.metrics.base import SacreMetric, Sentences


@dataclass(frozen=True)
class Bleu(SacreMetric):
    lowercase: bool = False

    def tokeniser(self, sentences: Sentences) -> str:
        return sentences.script.value

    def scorer(self, sentences: Sentences | None = None) -> Any:
        from sacrebleu.metrics import BLEU

        tokeniser = self.tokeniser(sentences) if sentences else "none"
        return BLEU(tokenize=tokeniser, lowercase=self.lowercase, force=True)

    def score(self, totals: np.ndarray) -> float:
        return min(super().score(totals), 100.0)  # rounding puts exp(log(100)) a hair above

    def scores(self, totals: np.ndarray) -> np.ndarray:
        length, reference_length = totals[:, 0], totals[:, 1]
        matched, total = totals[:, 2:6], totals[:, 6:10]
        # The nth order without a match totals as 1 / 2^n of a match.
        smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=1))
        precision = np.exp(np.log(smoothed / np.maximum(total, 1)).mean(axis=1))
        brevity = np.exp(np.minimum(0, 1 - reference_length / np.maximum(length, 1)))
        return 100 * precision * brevity * (matched.any(axis=1) & total.all(axis=1))


@dataclass(frozen=True)
class TokenisedBleu(Bleu):
    """Moses finds no words in a script without spaces, so there BLEU's own tokeniser is used."""

    lowercase: bool = True

    def tokeniser(self, sentences: Sentences) -> str:
        return "none" if sentences.script.has_spaces else super().tokeniser(sentences)

    def prepared(self, sentences: Sentences) -> Sentences:
        from stillhouse.text.tokeniser import Tokeniser

        if not sentences.script.has_spaces:
            return sentences
        tokenised = sentences.tokenised(Tokeniser(sentences.language, "classic", True).tokenise)
        return replace(tokenised, hypotheses=sentences.tokens or tokenised.hypotheses)
