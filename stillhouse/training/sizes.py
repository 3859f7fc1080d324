"""How large each corpus will be in subwords, told from its text before anything has run."""

import zlib
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from stillhouse.corpora.cleaning import sample
from stillhouse.corpora.datasets import Remote, read_origin
from stillhouse.corpora.datasets.download import in_mirror
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.splitting import drawn_size
from stillhouse.files import user_path
from stillhouse.model.sequences import Sequences
from stillhouse.model.training.batching import Pairs
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Clean, Download, Read, Step

# BPE is a kind of compression, so in any script a subword holds about as many of zlib's bytes.
_COMPRESSED_BYTES = 1.35
_SAMPLED_PAIRS = 2000


class NotDownloaded(Exception):
    """The argument is the corpus's name."""


@dataclass(frozen=True)
class Size:
    subwords: np.ndarray  # [pairs, 2]
    bytes: float
    distinct: np.ndarray  # the rows that repeat no earlier pair

    def pairs(self, oversample: bool = False, backward: bool = False) -> Pairs:
        """With lengths, and no ids."""
        offsets = np.pad(self.subwords.cumsum(0), ((1, 0), (0, 0)))
        source, target = (Sequences(np.empty(0), side) for side in offsets.T)
        return Pairs(source, target, (), oversample, backward)

    def taken(self, rows: Iterable[int]) -> "Size":
        subwords = self.subwords[list(rows)]
        return Size(
            subwords,
            self.bytes * len(subwords) / max(len(self.subwords), 1),
            np.arange(len(subwords)),
        )


class Sizes:
    def __init__(self, plan: Plan) -> None:
        self.plan, self._splits, self.of = plan, cache(self._read), cache(self._of)

    def _of(self, step: Step, split: str = "train") -> Size:
        if isinstance(step, Read):
            return self._splits(step)[split]
        if isinstance(step, Clean):
            whole = self.of(step.corpus)
            whole = whole.taken(whole.distinct) if step.cleaning.repeated else whole
            total = len(whole.subwords)
            rows = list(sample(range(total), total, step.sample, step.skip))
            drawn = len(step.corpus.draws) * drawn_size(total) * len(rows) // total
            return whole.taken(rows[drawn:])
        return self.of(step.corpus)  # type: ignore[attr-defined]

    def _read(self, step: Read) -> dict[str, Size]:
        if step.reverses:
            other = self._splits(step.reverses).items()
            return {split: replace(each, subwords=each.subwords[:, ::-1]) for split, each in other}
        files = {each.name: self._downloaded(each, step.label) for each in step.downloads}
        files |= {name: user_path(path) for name, path in step.origin.copies.items()}
        sizes = {split: measure(pairs) for split, pairs in read_origin(step.origin, files).items()}
        for split in step.draws:
            sizes[split] = sizes["train"].taken(
                range(drawn_size(len(sizes["train"].subwords)) or 1)
            )
        return sizes

    def _downloaded(self, step: Download, corpus: str) -> Path:
        if (path := self.plan.folder(step) / step.name).is_file():
            return path
        if copy := in_mirror(Remote(step.dataset, step.name, step.url, step.sha256)):
            return copy
        raise NotDownloaded(corpus)


def measure(pairs: Iterable[Pair]) -> Size:
    lengths, hashes, sampled = array("i"), array("q"), dict[Pair, None]()
    for pair in pairs:
        hashes.append(hash(pair))
        lengths.extend(len(side.encode()) + 1 for side in pair)
        if len(sampled) < _SAMPLED_PAIRS:
            sampled[pair] = None
    texts = [f" {' '.join(pair[side] for pair in sampled)} ".encode() for side in (0, 1)]
    per_byte = [len(zlib.compress(text)) / len(text) / _COMPRESSED_BYTES for text in texts]
    in_bytes = np.reshape(lengths, (-1, 2))
    distinct = np.sort(np.unique(hashes, return_index=True)[1])
    return Size(np.ceil(in_bytes * per_byte).astype(np.int64), float(in_bytes.sum()), distinct)
