"""What a table can show, and what a metric must provide."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from stillhouse.evaluation.scripts import Script, script_of


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    meaning: str
    higher_is_better: bool = False

    def format(self, value: float, decimals: int) -> str:
        if math.isnan(value):  # such as the size of a system that is only its translations
            return "–"
        if self.name == "parameters":
            return f"{value / 1e6:.2f}M" if value >= 1e5 else f"{value:,.0f}"
        return f"{value:.{decimals if self.is_score else 2}f}"

    def merit(self, value: float) -> float:
        """Higher is better, whatever the measure."""
        return value if self.higher_is_better else -value

    @property
    def is_score(self) -> bool:
        """A score has intervals, paired tests and a signature."""
        return isinstance(self, Metric)


@dataclass(frozen=True)
class Sentences:
    """A translated set: aligned lines, with the references in NFC."""

    language: str
    hypotheses: list[str]
    references: list[str]
    tokens: list[str] | None = None  # the hypotheses as a classic model wrote them
    more_references: Sequence[list[str]] = ()
    sources: Sequence[str] = ()
    source_language: str = ""

    @property
    def all_references(self) -> list[list[str]]:
        return [self.references, *self.more_references]

    @cached_property
    def script(self) -> Script:
        return script_of(self.references)

    def tokenised(self, tokenise: Callable[[str], Sequence[str]]) -> "Sentences":
        hypotheses, references, *more = (
            [" ".join(tokenise(line)) for line in lines]
            for lines in (self.hypotheses, *self.all_references)
        )
        return replace(self, hypotheses=hypotheses, references=references, more_references=more)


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

    def point(self, statistics: np.ndarray) -> float:
        """What amounts to one BLEU point on this metric's scale."""
        return 1.0


class SacreMetric(Metric):
    @abstractmethod
    def scorer(self, sentences: Sentences | None = None) -> Any:
        """sacreBLEU's object. Import it here: planning needs only a metric's name."""

    def prepared(self, sentences: Sentences) -> Sentences:
        """The text that sacreBLEU is given."""
        return sentences

    def statistics(self, sentences: Sentences) -> np.ndarray:
        # The call that sacreBLEU's own significance tests use. In blocks, because it holds the
        # n-grams of all the references that it is given.
        extract, text = self.scorer(sentences)._extract_corpus_statistics, self.prepared(sentences)
        blocks = (slice(start, start + 1000) for start in range(0, len(text.hypotheses), 1000))
        return np.concatenate(
            [extract(text.hypotheses[b], [each[b] for each in text.all_references]) for b in blocks]
        )

    def score(self, totals: np.ndarray) -> float:
        return float(self.scorer()._compute_score_from_stats(totals.tolist()).score)

    def signature(self, sentences: Sentences) -> str:
        scorer = self.scorer(sentences)
        scorer.num_refs = len(sentences.all_references)
        return str(scorer.get_signature())
