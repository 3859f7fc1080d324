"""BLEU, on detokenised text and on Moses tokens."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stillhouse.evaluation.metrics.base import SacreMetric, Sentences
from stillhouse.text.languages import base_language, uses_spaces

_CHINESE = {"zh", "yue", "wuu", "lzh"}
# These end sentences or clauses with marks of their own, such as the danda.
_OWN_PUNCTUATION = {
    "hi", "bn", "mr", "mar", "ne", "nep", "npi", "pa", "pan", "or", "ori", "ory", "as", "asm", "sa",
    "san", "mai", "bho", "ar", "fa", "fas", "pes", "ur", "urd", "ps", "pus", "sd", "snd", "ckb",
    "ug", "uig", "am", "amh", "ti", "tir", "hy", "hye",
}  # fmt: skip


def bleu_tokeniser(language: str) -> str:
    """sacreBLEU's default, `13a`, needs spaces between words and splits only ASCII punctuation."""
    base = base_language(language)
    if not uses_spaces(base):
        return "zh" if base in _CHINESE else "char"
    return "intl" if base in _OWN_PUNCTUATION else "13a"


@dataclass(frozen=True)
class Bleu(SacreMetric):
    lowercase: bool = False

    def tokeniser(self, sentences: Sentences) -> str:
        return bleu_tokeniser(sentences.language)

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
    lowercase: bool = True

    def tokeniser(self, sentences: Sentences) -> str:
        return "none"

    def statistics(self, sentences: Sentences) -> np.ndarray:
        from stillhouse.text.tokeniser import Tokeniser

        moses = Tokeniser(sentences.language, "classic", True)

        def tokenised(lines: list[str]) -> list[str]:
            return [" ".join(moses.tokenise(line)) for line in lines]

        tokens = sentences.tokens or tokenised(sentences.hypotheses)
        references = tokenised(sentences.references)
        return super().statistics(Sentences(sentences.language, tokens, references))
