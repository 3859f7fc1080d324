"""What a table can show, and what a metric must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    meaning: str
    higher_is_better: bool = False

    def format(self, value: float, decimals: int) -> str:
        if self.name == "parameters":
            return f"{value / 1e6:.2f}M" if value >= 1e5 else f"{value:,.0f}"
        return f"{value:.{decimals if self.is_score else 2}f}"

    @property
    def is_score(self) -> bool:
        """A score has intervals, paired tests and a signature."""
        return isinstance(self, Metric)


@dataclass(frozen=True)
class Sentences:
    """A translated set: aligned lines in NFC."""

    language: str
    hypotheses: list[str]
    references: list[str]
    tokens: list[str] | None = None  # the hypotheses as a classic model wrote them


class Metric(Measure, ABC):
    @abstractmethod
    def statistics(self, sentences: Sentences) -> np.ndarray:
        """[sentences, numbers] that add up over a corpus."""

    @abstractmethod
    def score(self, totals: np.ndarray) -> float:
        """The corpus score, from the sum of its statistics."""

    @abstractmethod
    def signature(self, sentences: Sentences) -> str:
        """All that someone needs to get the same score."""

    def scores(self, totals: np.ndarray) -> np.ndarray:
        """`score` for each row, as for the resamples of a bootstrap."""
        return np.array([self.score(row) for row in totals])


class SacreMetric(Metric):
    @abstractmethod
    def scorer(self, sentences: Sentences | None = None) -> Any:
        """sacreBLEU's object. Import it here: planning needs only a metric's name."""

    def statistics(self, sentences: Sentences) -> np.ndarray:
        # The call that sacreBLEU's own significance tests use. In blocks, because it holds the
        # n-grams of all the references that it is given.
        extract = self.scorer(sentences)._extract_corpus_statistics
        blocks = (slice(start, start + 1000) for start in range(0, len(sentences.hypotheses), 1000))
        counts = (extract(sentences.hypotheses[b], [sentences.references[b]]) for b in blocks)
        return np.concatenate([np.array(block, dtype=np.int32) for block in counts])

    def score(self, totals: np.ndarray) -> float:
        return float(self.scorer()._compute_score_from_stats(totals.tolist()).score)

    def signature(self, sentences: Sentences) -> str:
        scorer = self.scorer(sentences)
        scorer.num_refs = 1
        return str(scorer.get_signature())
