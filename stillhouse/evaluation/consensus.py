"""Minimum Bayes risk: each sampled translation's mean chrF, with all samples as references."""

from collections.abc import Sequence

import numpy as np

_ORDERS, _BETA = 6, 2  # as in sacreBLEU


def expected_chrf(texts: Sequence[str]) -> np.ndarray:
    """From 0 to 1. All pairs are matched at once, by a product of n-gram counts."""
    stripped = ["".join(text.split()) for text in texts]
    lengths = np.array(list(map(len, stripped)))
    characters = np.frombuffer("".join(stripped).encode("utf-32-le"), np.uint32).astype(np.int64)
    text_of = np.repeat(np.arange(len(texts)), lengths)
    precision, recall, orders = np.zeros((3, len(texts), len(texts)))
    grams = np.zeros_like(characters)  # the number of the n-gram that starts at each place
    for extra in range(min(_ORDERS, int(lengths.max()))):
        places = len(characters) - extra
        grams = np.unique(grams[:places] << 21 | characters[extra:], return_inverse=True)[1]
        whole = text_of[:places] == text_of[extra:]
        matches = _matches(text_of[:places][whole], grams[whole], len(texts))
        totals = np.maximum(lengths - extra, 0)
        precision += matches / np.maximum(totals, 1)[:, None]
        recall += matches / np.maximum(totals, 1)
        orders += np.outer(totals, totals) > 0
    divisor = orders * (_BETA**2 * precision + recall)
    return ((1 + _BETA**2) * precision * recall / np.maximum(divisor, 1e-16)).mean(1)


def _matches(text_of: np.ndarray, grams: np.ndarray, count: int) -> np.ndarray:
    """How many n-grams each two texts share. A text's second `the` is another column."""
    keys = np.sort(grams * count + text_of)
    repeat = np.arange(len(keys)) - np.searchsorted(keys, keys)
    columns = np.unique(keys // count * len(keys) + repeat, return_inverse=True)[1]
    holds = np.zeros((count, columns.max() + 1), np.float32)
    holds[keys % count, columns] = 1
    return holds @ holds.T
