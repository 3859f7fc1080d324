"""Intervals and paired tests. Both redraw the test sentences; a test adds the noise of training."""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from stillhouse.evaluation.metrics.base import Metric

RESAMPLES = 1000
SEED = 12345  # sacreBLEU's default, so that one run's interval equals its own
LEVEL = 0.05
_DRAWS_PER_QUANTILE = 100


@dataclass(frozen=True, eq=False)
class Sample:
    """A system's score on one test set, as the mean over its seeds."""

    value: float
    resampled: np.ndarray  # the same mean for each resample of the sentences
    trainings: frozenset[str] = frozenset()  # behind its weights; none for a system from outside
    seeds: int = 1
    deviation: float = 0.0  # over seeds: measured if there are several, else assumed


def resample_sentences(metric: Metric, statistics: np.ndarray) -> np.ndarray:
    """The score of each resample. Translations of one test set all get the same resamples."""
    counts = (_draws(len(statistics)) @ statistics.astype(np.float32)).astype(np.float64)
    return metric.scores(counts)


def interval(resampled: np.ndarray) -> tuple[float, float]:
    ordered, tail = np.sort(resampled), int(len(resampled) * LEVEL / 2)
    return float(ordered[tail]), float(ordered[-tail - 1])


def p_value(ours: Sample, theirs: Sample) -> float:
    """Two-sided: how often other sentences and seeds move the difference by its own size."""
    difference = ours.value - theirs.value
    moves = ours.resampled - theirs.resampled - difference
    seeds = _seed_noise(with_seed_noise(ours, theirs))
    # Each move meets each value of the seeds' noise. Ties count, so identical systems have p = 1.
    size = abs(difference) - 1e-9
    within = np.searchsorted(seeds, size - moves) - np.searchsorted(seeds, -size - moves, "right")
    as_large = RESAMPLES - np.maximum(within, 0).sum() / len(seeds)
    return float((as_large + 1) / (RESAMPLES + 1))


def with_seed_noise(ours: Sample, theirs: Sample) -> list[Sample]:
    """Neither a system from outside, nor two decodings of the same weights, differ by a seed."""
    apart = ours.trainings != theirs.trainings
    return [each for each in (ours, theirs) if apart and each.trainings]


def _seed_noise(trained: list[Sample]) -> np.ndarray:
    """Equally likely errors that training leaves in the difference of two means, in order."""
    assumed = sum(each.deviation**2 for each in trained if each.seeds == 1)
    noise = assumed**0.5 * _normal_quantiles()
    if measured := [each for each in trained if each.seeds > 1]:
        # A deviation from few seeds may be far too small, and Student's t allows for that. These
        # are Satterthwaite's degrees of freedom for equal systems: 2n - 2 with n seeds each.
        counts = np.array([each.seeds for each in measured])
        freedom = (1 / counts).sum() ** 2 / (1 / counts**2 / (counts - 1)).sum()
        error = sum(each.deviation**2 / each.seeds for each in measured) ** 0.5
        noise = noise + error * _t_quantiles(float(freedom))
    return np.sort(noise)


@lru_cache(maxsize=1)
def _normal_quantiles() -> np.ndarray:
    return np.array([NormalDist().inv_cdf((n + 0.5) / RESAMPLES) for n in range(RESAMPLES)])


@lru_cache(maxsize=64)
def _t_quantiles(freedom: float) -> np.ndarray:
    """Shuffled, so that they are independent of the normal ones."""
    generator = np.random.default_rng(SEED)
    drawn = np.sort(generator.standard_t(freedom, RESAMPLES * _DRAWS_PER_QUANTILE))
    return generator.permutation(drawn[_DRAWS_PER_QUANTILE // 2 :: _DRAWS_PER_QUANTILE])


@lru_cache(maxsize=4)
def _draws(sentences: int) -> np.ndarray:
    """(resamples, sentences): how often each is drawn, so that summing is a matrix product."""
    generator = np.random.default_rng(SEED)
    draws = np.empty((RESAMPLES, sentences), dtype=np.float32)
    for row in draws:
        row[:] = np.bincount(generator.integers(sentences, size=sentences), minlength=sentences)
    return draws
