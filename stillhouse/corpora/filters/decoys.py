"""Choosing a threshold for a score, by how it ranks decoys: sentences paired wrongly on purpose.

Misaligned pairs score as decoys do. So the share of the corpus that scores below most decoys tells
how many it has, and the rest of what lies below a threshold is the good pairs that it would cost.
"""

import numpy as np

FEWEST_PAIRS = 100
_MOST_NOISE = 0.7  # a score that tells nothing makes every pair look misaligned
_LEAST_SEPARATION = 0.9  # the share of good pairs that must beat nine decoys in ten
_LOSS_WEIGHT = 0.4  # a good pair that is lost does less harm than a misaligned one that is kept
_LEVELS = np.arange(200) / 200


def decoy_count(pairs: int) -> int:
    return min(max(pairs // 6, FEWEST_PAIRS), 3000)


def ranks_among(scores: np.ndarray, decoys: np.ndarray) -> np.ndarray:
    """The share of decoys that score lower than each pair. A tie counts half."""
    decoys = np.sort(decoys)
    return (decoys.searchsorted(scores) + decoys.searchsorted(scores, "right")) / 2 / len(decoys)


def threshold(ranks: np.ndarray) -> float | None:
    """The rank below which a pair is likelier misaligned than good; None if the score is weak."""
    below = np.searchsorted(np.sort(ranks), _LEVELS)
    noise = 2 * np.count_nonzero(ranks < 0.5)
    clear = np.count_nonzero(ranks >= 0.9) - 0.1 * noise
    if noise > _MOST_NOISE * len(ranks) or clear < _LEAST_SEPARATION * (len(ranks) - noise):
        return None
    caught = np.minimum(noise * _LEVELS, below)
    return float(_LEVELS[np.argmax(caught - _LOSS_WEIGHT * (below - caught))])
