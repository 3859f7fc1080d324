"""Bootstrap intervals and paired tests, from the sentence statistics of scores."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from stillhouse.evaluation.metrics.base import Metric

RESAMPLES = 1000
SEED = 12345  # sacreBLEU's default, so that one run's interval equals its own
LEVEL = 0.05


def resample_sentences(metric: Metric, statistics: np.ndarray) -> np.ndarray:
    """The score of each resample. Translations of one test set all get the same resamples."""
    counts = (_draws(len(statistics)) @ statistics.astype(np.float32)).astype(np.float64)
    return metric.scores(counts)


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
