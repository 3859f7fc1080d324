"""Bootstrap intervals and paired tests, from the sentence statistics of scores."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

RESAMPLES = 1000
SEED = 12345  # sacreBLEU's default, so that one run's interval equals its own
LEVEL = 0.05


def bleu(counts: np.ndarray) -> np.ndarray:
    """sacreBLEU's BLEU for each row of summed statistics: all resamples in one pass."""
    length, reference_length = counts[:, 0], counts[:, 1]
    matched, total = counts[:, 2:6], counts[:, 6:10]
    # The nth order without a match counts as 1 / 2^n of a match.
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=1))
    precision = np.exp(np.log(smoothed / np.maximum(total, 1)).mean(axis=1))
    brevity = np.exp(np.minimum(0, 1 - reference_length / np.maximum(length, 1)))
    return 100 * precision * brevity * (matched.any(axis=1) & total.all(axis=1))


def chrf(counts: np.ndarray) -> np.ndarray:
    """The same for chrF, which weighs recall twice."""
    proposed, expected, matched = counts[:, 0::3], counts[:, 1::3], counts[:, 2::3]
    orders = np.maximum(((proposed > 0) & (expected > 0)).sum(axis=1), 1)
    precision = (matched / np.maximum(proposed, 1)).sum(axis=1) / orders
    recall = (matched / np.maximum(expected, 1)).sum(axis=1) / orders
    return 100 * 5 * precision * recall / np.maximum(4 * precision + recall, 1e-16)


def resample_sentences(metric: str, statistics: np.ndarray) -> np.ndarray:
    """The score of each resample. Translations of one test set all get the same resamples."""
    counts = (_draws(len(statistics)) @ statistics.astype(np.float32)).astype(np.float64)
    return chrf(counts) if metric == "chrf" else bleu(counts)


def resample_seeds(runs: Mapping[tuple[int, ...], np.ndarray]) -> np.ndarray:
    """The mean over redrawn seeds, for each resample. Equal sets of seeds get equal draws."""
    seeds = sorted(runs)
    generator = np.random.default_rng([SEED, *(seed for run in seeds for seed in run)])
    # Drawing n of n seeds would understate the variance of their mean by (n - 1) / n.
    drawn = generator.integers(len(seeds), size=(max(len(seeds) - 1, 1), RESAMPLES))
    return np.take_along_axis(np.stack([runs[run] for run in seeds]), drawn, axis=0).mean(axis=0)


def interval(resampled: np.ndarray) -> tuple[float, float]:
    ordered, tail = np.sort(resampled), int(len(resampled) * LEVEL / 2)
    return float(ordered[tail]), float(ordered[-tail - 1])


def p_value(difference: float, resampled_differences: np.ndarray) -> float:
    """Two-sided: how often resampling moves the difference by as much as its own size."""
    # Ties count, which gives identical systems p = 1.
    as_large = np.abs(resampled_differences - difference) >= abs(difference) - 1e-9
    return (int(as_large.sum()) + 1) / (len(as_large) + 1)


@lru_cache(maxsize=4)
def _draws(sentences: int) -> np.ndarray:
    """(resamples, sentences): how often each is drawn, so that summing is a matrix product."""
    generator = np.random.default_rng(SEED)
    draws = np.empty((RESAMPLES, sentences), dtype=np.float32)
    for row in draws:
        row[:] = np.bincount(generator.integers(sentences, size=sentences), minlength=sentences)
    return draws
