"""How well each pair's words translate each other, by IBM model 1 learned from the pairs.

Both directions share one table of link counts, and a link counts as far as both agree on it. A pair
is scored without its own counts, or its rare words would vouch for each other.
"""

from dataclasses import dataclass

import numpy as np

from stillhouse.corpora.filters.decoys import decoy_count, ranks_among
from stillhouse.corpora.filters.stems import MOST_STEMS, Stems

_ITERATIONS = 3
_BLOCK_PAIRS, _BLOCK_LINKS = 100_000, 25_000_000
_BATCH = 256  # pairs
_SMOOTHING = 5  # sentences that are added to each stem's count
_TRANSLATED = 0.95  # the chance that a well-known stem has a counterpart in a true pair
_MOST_EVIDENCE = 15  # the likelihood ratio that one stem can give
_LENGTH_WEIGHT = 0.35
_MIXERS = np.uint32(2654435761), np.uint32(2246822519)  # odd, so they spread a hash's bits


@dataclass(frozen=True)
class _Side:
    lengths: np.ndarray
    hashes: np.ndarray  # [sentence, stem]
    frequencies: np.ndarray  # the same shape: how many sentences have the stem; 0 for padding

    @classmethod
    def of(cls, stems: Stems) -> "_Side":
        _, inverse, counts = np.unique(stems.hashes, return_inverse=True, return_counts=True)
        frequencies = counts.astype("f4")[inverse]
        return cls(stems.counts, stems.padded(stems.hashes), stems.padded(frequencies))


@dataclass
class _Batch:
    """Arrays are [pair, source stem, target stem], or broadcast to that."""

    rows: np.ndarray
    slots: np.ndarray  # each link's place in the table, by hash: far faster than an exact index
    same: np.ndarray  # names and numbers are their own translations
    sources: np.ndarray  # frequencies
    targets: np.ndarray
    links: np.ndarray  # what the pair adds to each link's count


def alignment_ranks(sources: Stems, targets: Stems, rows: np.ndarray) -> np.ndarray:
    """How these rows rank among decoys. They must be distinct pairs, in a random order.

    A large corpus is scored in blocks that each learn from themselves, which bounds the memory.
    """
    links = int(sources.counts[rows] @ targets.counts[rows].astype(int))
    blocks = np.array_split(rows, max(links // _BLOCK_LINKS, len(rows) // _BLOCK_PAIRS) + 1)
    scored = (_scores(sources.take(b), targets.take(b), decoy_count(len(b))) for b in blocks)
    return np.concatenate([ranks_among(*scores) for scores in scored])


def _scores(sources: Stems, targets: Stems, decoys: int) -> tuple[np.ndarray, np.ndarray]:
    """The pairs' scores, and those of the first `decoys` sources each beside the next target.

    Decoys are learned from too, or they would score lower than the corpus's own misaligned pairs.
    """
    total = len(sources.counts)
    bits = int(np.clip(int(sources.counts @ targets.counts.astype(int)).bit_length() + 1, 10, 24))
    left = np.concatenate([np.arange(total), np.arange(decoys)])
    right = np.concatenate([np.arange(total), np.arange(1, decoys + 1) % total])
    batches = _batches(_Side.of(sources), _Side.of(targets), left, right, bits)
    for iteration in range(_ITERATIONS):
        table = _link_counts(batches, bits)
        for batch in batches:
            batch.links = _expected_links(batch, table, total, first=not iteration)
    table, scores = _link_counts(batches, bits), np.zeros(total + decoys)
    for batch in batches:
        scores[batch.rows] = _evidence(batch, table.take(batch.slots) - batch.links, total)
    scores /= np.sqrt(sources.counts[left] + targets.counts[right] + 1)
    mismatch = length_mismatch(sources.characters[left], targets.characters[right])
    scores -= _LENGTH_WEIGHT * np.minimum(mismatch / max(mismatch[:total].mean(), 0.05), 6)
    return scores[:total], scores[total:]


def length_mismatch(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """How far the log ratio of the lengths is from what is usual between the two languages."""
    ratios = np.log((sources + 5) / (targets + 5), dtype="f4")
    return np.abs(ratios - np.median(ratios[:: len(ratios) // 10_000 + 1]))


def _batches(
    sources: _Side, targets: _Side, left: np.ndarray, right: np.ndarray, bits: int
) -> list[_Batch]:
    lengths = np.stack([sources.lengths[left], targets.lengths[right]])
    order = np.argsort(lengths.max(0) * MOST_STEMS + lengths.min(0), kind="stable")
    batches = []
    for rows in np.split(order, range(_BATCH, len(order), _BATCH)):
        height, width = lengths[:, rows].max(1)
        down, across = np.s_[left[rows], :height, None], np.s_[right[rows], None, :width]
        source, target = sources.hashes[down], targets.hashes[across]
        slots = (source * _MIXERS[0] >> 32 - bits) ^ (target * _MIXERS[1] >> 32 - bits)
        counts = sources.frequencies[down], targets.frequencies[across]
        real = (counts[0] > 0) & (counts[1] > 0)
        batches.append(_Batch(rows, slots, (source == target) & real, *counts, real.astype("f4")))
    return batches


def _link_counts(batches: list[_Batch], bits: int) -> np.ndarray:
    table = np.zeros(2**bits, "f4")
    for batch in batches:
        np.add.at(table, batch.slots.ravel(), batch.links.ravel())
    return table


def _expected_links(batch: _Batch, table: np.ndarray, total: int, first: bool) -> np.ndarray:
    sources, targets = batch.sources, batch.targets
    counts = np.minimum(table.take(batch.slots) + batch.same, np.minimum(sources, targets))
    forward, backward = counts / (sources + _SMOOTHING), counts / (targets + _SMOOTHING)
    if first:  # the counts are of co-occurrence, and this product saves several iterations
        forward = backward = forward * backward
    into_target = forward.sum(1, keepdims=True) + targets / total + 1e-6
    into_source = backward.sum(2, keepdims=True) + sources / total + 1e-6
    return np.sqrt(forward * backward / (into_target * into_source))


def _evidence(batch: _Batch, counts: np.ndarray, total: int) -> np.ndarray:
    """The log of how much likelier each side is beside the other than alone, summed."""
    sources, targets = np.maximum(batch.sources - 1, 0), np.maximum(batch.targets - 1, 0)
    counts = np.clip(counts, 0, np.minimum(sources, targets))
    counts += batch.same * np.float32(0.5)
    evidence = np.zeros(len(batch.rows))
    for given, other, axis in (sources, targets, 1), (targets, sources, 2):
        probabilities = (counts / (given + _SMOOTHING)).sum(axis, keepdims=True)
        ratios = np.minimum(probabilities * total / (2 * other + 2), _MOST_EVIDENCE)
        known = other / (other + 3)  # a stem that no other pair has is no evidence against
        evidence += np.log1p(_TRANSLATED * (ratios - known)).sum((1, 2))
    return evidence
