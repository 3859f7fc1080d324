"""Runs of bad rows: the likeliest path through the corpus of a hidden Markov model (Viterbi)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_MOST_OFFSET = 12  # rows by which one side may be ahead
_SWITCH = 12.0  # the cost of entering or leaving a run, as a log probability
_SPREAD = 0.2  # of the log ratio of lengths in good pairs
_FEWEST_ROWS = 20
_CHUNK = 4096
# The states: good, swapped, unrelated, and one for each offset.
_GOOD, _SWAPPED = 0, 1


@dataclass(frozen=True)
class Run:
    start: int
    stop: int
    swapped: bool  # or else its sentences do not translate each other


def find_runs(
    characters: tuple[np.ndarray, np.ndarray], fit: np.ndarray, order: np.ndarray
) -> list[Run]:
    """`fit` is -1 for a misaligned pair, 1 for a plainly good one, and 0 where it cannot be told.

    `order` is the log odds that a pair's languages are the right way round. Offsets are told by the
    lengths of sentences, so they show even where too little is aligned to learn any words from.
    """
    path = np.minimum(_likeliest_states(_gains(characters, fit, order)), _SWAPPED + 1)
    runs, start = [], 0
    for state, rows in groupby(path.tolist()):
        stop = start + sum(1 for _ in rows)
        if state != _GOOD and stop - start >= _FEWEST_ROWS:
            runs.append(Run(start, stop, state == _SWAPPED))
        start = stop
    return runs


def _gains(
    characters: tuple[np.ndarray, np.ndarray], fit: np.ndarray, order: np.ndarray
) -> Iterator[np.ndarray]:
    """For each row, the log of how much likelier it is in each state than as a good pair."""
    sources, targets = (np.log(count + 5.0) for count in characters)
    sources -= np.median(sources - targets)
    near = sliding_window_view(np.pad(targets, _MOST_OFFSET, "edge"), 2 * _MOST_OFFSET + 1)
    for start in range(0, len(fit), _CHUNK):
        rows = slice(start, start + _CHUNK)
        mismatch = np.abs(sources[rows, None] - near[rows]) / _SPREAD
        better = np.clip(mismatch[:, [_MOST_OFFSET]] - mismatch, -3, 3)
        yield from np.column_stack(
            [
                np.zeros(len(better)),
                np.clip(-order[rows], -3, 3) - 0.3,
                np.where(fit[rows] < 0, 1, -2),
                np.delete(better, _MOST_OFFSET, 1) - 0.2 - 1.2 * fit[rows, None],
            ]
        )


def _likeliest_states(gains: Iterator[np.ndarray]) -> np.ndarray:
    scores = np.full(2 * _MOST_OFFSET + 3, -_SWITCH)
    scores[_GOOD] = 0
    leaders, switches = bytearray(), bytearray()
    for gain in gains:
        leaders.append(leader := scores.argmax())
        switched = scores[leader] - _SWITCH
        switches += (scores < switched).tobytes()
        scores = np.maximum(scores, switched) + gain
    scores[_GOOD] += _SWITCH
    state, path = int(scores.argmax()), bytearray(len(leaders))
    for row in reversed(range(len(leaders))):
        path[row] = state
        if switches[row * len(scores) + state]:
            state = leaders[row]
    return np.frombuffer(path, "u1")
