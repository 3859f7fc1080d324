"""TER: the edits that turn a translation into its reference, for each hundred words of that."""

from typing import Any

import numpy as np

from stillhouse.evaluation.metrics.base import SacreMetric, Sentences
from stillhouse.evaluation.scripts import Script


class Ter(SacreMetric):
    """Without spaces a sentence would be one word. sacreBLEU has an option only for Chinese."""

    def scorer(self, sentences: Sentences | None = None) -> Any:
        from sacrebleu.metrics import TER

        chinese = bool(sentences and sentences.script is Script.CHINESE)
        return TER(normalized=chinese, asian_support=chinese)

    def prepared(self, sentences: Sentences) -> Sentences:
        return sentences.tokenised(list) if sentences.script is Script.UNSPACED else sentences

    def signature(self, sentences: Sentences) -> str:
        return super().signature(sentences) + "|split:char" * (sentences.script is Script.UNSPACED)

    def scores(self, totals: np.ndarray) -> np.ndarray:
        edits, words = totals.T
        return 100 * np.divide(edits, words, out=(edits > 0).astype(float), where=words > 0)
