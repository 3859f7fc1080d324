"""Cuts a mix of corpora into batches of similar length. A batch follows from its number alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..sequences import END, PAD, START, Sequences


@dataclass(frozen=True)
class Pairs:
    """One corpus of a mix. `tags` go before each source."""

    source: Sequences
    target: Sequences
    tags: tuple[int, ...] = ()
    oversample: bool = False  # repeat it to the size of the mix's largest corpus
    backward: bool = False  # it is another part of the mix, from target to source

    def __post_init__(self) -> None:
        if len(self.source) != len(self.target):
            raise ValueError(f"{len(self.source)} sources do not pair with {len(self.target)}")

    def __len__(self) -> int:
        return len(self.source)

    @property
    def lengths(self) -> np.ndarray:
        """Of each pair's longer side, with its tags and its end mark."""
        return np.maximum(self.source.lengths + len(self.tags), self.target.lengths) + 1


@dataclass(frozen=True)
class Batch:
    source: np.ndarray  # [rows, length]: tags, ids, END, padding
    target: np.ndarray  # [rows, 1 + length]: START, ids, END, padding

    @property
    def tokens(self) -> int:
        """How many target tokens there are to predict."""
        return int(np.count_nonzero(self.target[:, 1:] != PAD))


class Batches:
    """Every epoch has the same shapes, in a new order and with pairs dealt to them anew.

    Kernels and CUDA graphs are prepared once per shape, so shapes are few: both sides of a batch
    are padded to one length, and that length decides the number of rows.
    """

    def __init__(self, mix: Sequence[Pairs], batch_tokens: int, seed: int) -> None:
        self.mix, self.batch_tokens, self.seed = mix, batch_tokens, seed
        largest = max(map(len, mix))
        generator = np.random.default_rng(seed)
        picks = [_pick(part, largest, generator) for part in mix]
        self.corpus = np.repeat(np.arange(len(mix), dtype=np.int16), list(map(len, picks)))
        self.line = np.concatenate(picks)
        self.length = np.concatenate(
            [_padded_lengths(part)[lines] for part, lines in zip(mix, picks, strict=True)]
        )
        self.cuts = _cut(np.sort(self.length)[::-1], batch_tokens)
        self.most_tokens = max(batch_tokens, int(self.length.max(initial=0)))
        self._deal(0)

    def __len__(self) -> int:
        """Batches in one epoch."""
        return len(self.cuts) - 1

    def batch(self, number: int) -> Batch:
        """Numbers run on from one epoch into the next."""
        epoch, place = divmod(number, len(self))
        if epoch != self.epoch:
            self._deal(epoch)
        slot = self.slots[place]
        pairs = self.ranking[self.cuts[slot] : self.cuts[slot + 1]]
        length = self.length[pairs[0]]
        source = np.full((len(pairs), length), PAD, np.int64)
        target = np.full((len(pairs), 1 + length), PAD, np.int64)
        for index, part in enumerate(self.mix):
            rows = np.flatnonzero(self.corpus[pairs] == index)
            _fill(source, rows, part.tags, part.source, self.line[pairs[rows]])
            _fill(target, rows, (START,), part.target, self.line[pairs[rows]])
        return Batch(source, target)

    def _deal(self, epoch: int) -> None:
        generator = np.random.default_rng([self.seed, 1 + epoch])
        shuffled = generator.permutation(len(self.line))
        self.ranking = shuffled[np.argsort(-self.length[shuffled], kind="stable")]
        self.slots = generator.permutation(len(self))
        self.epoch = epoch


def _pick(part: Pairs, largest: int, generator: np.random.Generator) -> np.ndarray:
    """The lines of one corpus that an epoch holds."""
    lines = np.arange(len(part), dtype=np.int32)
    if part.oversample and len(part):
        return np.resize(generator.permutation(lines), largest)
    return lines


def _padded_lengths(part: Pairs) -> np.ndarray:
    """Each pair's longer side, rounded up to one of 16 lengths per doubling."""
    longer = part.lengths
    step = 2 ** np.maximum(np.log2(longer).astype(np.int64) - 4, 0)
    return (longer + -longer % step).astype(np.int32)


def _cut(falling_lengths: np.ndarray, batch_tokens: int) -> list[int]:
    cuts = [0]
    while cuts[-1] < len(falling_lengths):
        cuts.append(cuts[-1] + max(1, batch_tokens // int(falling_lengths[cuts[-1]])))
    return cuts


def _fill(
    padded: np.ndarray, rows: np.ndarray, prefix: Sequence[int], side: Sequences, lines: np.ndarray
) -> None:
    starts = side.offsets[lines]
    lengths = side.offsets[lines + 1] - starts
    row, column = np.nonzero(np.arange(padded.shape[1]) < lengths[:, None])
    padded[rows[row], len(prefix) + column] = side.ids[starts[row] + column]
    padded[rows, len(prefix) + lengths] = END
    for place, token in enumerate(prefix[: padded.shape[1]]):
        padded[rows, place] = token
