"""Which language each sentence is in, as far as the corpus's own two sides can tell."""

import numpy as np

from stillhouse.corpora.filters.stems import Stems

_SLOTS = 2**20
_ITERATIONS = 3
_FEWEST_STEMS = 8
_RARER = 12
_ODD_BY_CHANCE = 0.005  # headlines and lists lack common words too


def side_evidence(sources: Stems, targets: Stems) -> np.ndarray:
    """[side, pair]: the log odds that a sentence is in the language of its side, by naive Bayes.

    The first tenth of the corpus says which language is which, as half of it may be swapped.
    """
    total = len(sources.counts)
    slots = [side.hashes % _SLOTS for side in (sources, targets)]
    way = (np.arange(total) <= total // 10).astype("i1")  # 1 as given, -1 swapped, 0 unknown
    for _ in range(_ITERATIONS):
        # The language that each stem is taken to be in: 1 for the source's, -1 for the target's.
        votes = np.repeat(way, sources.counts), np.repeat(-way, targets.counts)
        counts = np.full((2, _SLOTS), 1, "f4")
        for places, vote in zip(slots, votes, strict=True):
            counts[0] += np.bincount(places[vote > 0], minlength=_SLOTS)
            counts[1] += np.bincount(places[vote < 0], minlength=_SLOTS)
        evidence = np.stack(
            [
                _log_odds(counts, slots[0], votes[0], sources),
                -_log_odds(counts, slots[1], votes[1], targets),
            ]
        )
        way = np.sign(evidence.sum(0)).astype("i1")
    return evidence


def foreign(side: Stems) -> np.ndarray:
    """Which sentences lack the common words that the side's other long sentences have."""
    if not (long := side.counts >= _FEWEST_STEMS).any():
        return long
    slots = side.hashes % _SLOTS
    usual = _sums(np.bincount(slots).astype("f4").take(slots), side) / np.maximum(side.counts, 1)
    odd = long & (usual * _RARER < np.quantile(usual[long], 0.25))
    return odd & (odd.mean() > _ODD_BY_CHANCE)


def _log_odds(counts: np.ndarray, slots: np.ndarray, votes: np.ndarray, side: Stems) -> np.ndarray:
    """That each sentence is in the source language, leaving its own votes out."""
    odds = np.log((counts[0].take(slots) - (votes > 0)) / (counts[1].take(slots) - (votes < 0)))
    return _sums(odds, side)


def _sums(values: np.ndarray, side: Stems) -> np.ndarray:
    starts = np.cumsum(side.counts) - side.counts
    return np.add.reduceat(np.append(values, np.float32(0)), starts) * (side.counts > 0)
