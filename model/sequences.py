"""Token ids: the special ones, and many sentences in one memory-mapped array."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PAD, START, END, UNKNOWN = range(4)
SPECIAL_IDS = 4


@dataclass(frozen=True)
class Sequences:
    """Sentences end to end, without start marks, end marks or tags."""

    ids: np.ndarray  # [tokens], int32
    offsets: np.ndarray  # [sentences + 1], int64

    @classmethod
    def of(cls, sentences: Iterable[Sequence[int]]) -> "Sequences":
        ids, offsets = array("i"), array("q", [0])
        for sentence in sentences:
            ids.extend(sentence)
            offsets.append(len(ids))
        return cls(np.asarray(ids, np.int32), np.asarray(offsets, np.int64))

    @classmethod
    def load(cls, prefix: Path) -> "Sequences":
        return cls(np.load(f"{prefix}.ids.npy", mmap_mode="r"), np.load(f"{prefix}.offsets.npy"))

    def save(self, prefix: Path) -> None:
        np.save(f"{prefix}.ids.npy", self.ids)
        np.save(f"{prefix}.offsets.npy", self.offsets)

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> list[int]:
        return self.ids[self.offsets[index] : self.offsets[index + 1]].tolist()
