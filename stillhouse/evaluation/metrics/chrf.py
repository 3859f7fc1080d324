"""chrF2, which weighs recall twice, and chrF++, which adds word n-grams."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stillhouse.evaluation.metrics.base import SacreMetric, Sentences


@dataclass(frozen=True)
class Chrf(SacreMetric):
    word_order: int = 0

    def scorer(self, sentences: Sentences | None = None) -> Any:
        from sacrebleu.metrics import CHRF

        return CHRF(word_order=self.word_order)

    def scores(self, totals: np.ndarray) -> np.ndarray:
        proposed, expected, matched = totals[:, 0::3], totals[:, 1::3], totals[:, 2::3]
        orders = np.maximum(((proposed > 0) & (expected > 0)).sum(axis=1), 1)
        precision = (matched / np.maximum(proposed, 1)).sum(axis=1) / orders
        recall = (matched / np.maximum(expected, 1)).sum(axis=1) / orders
        return 100 * 5 * precision * recall / np.maximum(4 * precision + recall, 1e-16)
