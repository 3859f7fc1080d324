"""One side of a corpus as the hashed stems of its words, which is all that the filters keep."""

from array import array
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
import regex

MOST_STEMS = 80  # aligning costs the product of both sides' lengths

_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
# A Han character, two letters with their marks where words have no spaces, or a word's first four.
_STEM = regex.compile(
    rf"(?V1)(?|(\p{{Han}}|[?!])|(?={_UNSPACED})(?=(\X\X?))\X"
    rf"|(\p{{Hiragana}}{{1,2}})|([\w--\p{{Han}}]{{1,4}})[\w--\p{{Han}}--\p{{Hiragana}}--{_UNSPACED}]*)"
)


@dataclass(frozen=True)
class Stems:
    hashes: np.ndarray  # every sentence's distinct stems, end to end
    counts: np.ndarray  # of each sentence
    characters: np.ndarray  # of each sentence

    def take(self, rows: np.ndarray) -> "Stems":
        counts = self.counts[rows]
        shifts = np.cumsum(self.counts)[rows] - np.cumsum(counts)
        places = np.arange(counts.sum()) + np.repeat(shifts, counts)
        return Stems(self.hashes[places], counts, self.characters[rows])

    def padded(self, values: np.ndarray) -> np.ndarray:
        """A value for each stem, as [sentence, stem] with zeros after each sentence."""
        table = np.zeros((len(self.counts), MOST_STEMS), values.dtype)
        table[np.arange(MOST_STEMS) < self.counts[:, None]] = values
        return table


class StemCollector:
    def __init__(self) -> None:
        self._hashes, self._counts, self._characters = array("I"), array("i"), array("i")

    def add(self, text: str) -> list[int]:
        stems = [*dict.fromkeys(chain.from_iterable(map(_hashes, text.casefold().split())))]
        del stems[MOST_STEMS:]
        self._hashes.fromlist(stems)
        self._counts.append(len(stems))
        self._characters.append(len(text))
        return stems

    def stems(self) -> Stems:
        return Stems(*map(np.asarray, (self._hashes, self._counts, self._characters)))


@lru_cache(2**17)
def _hashes(word: str) -> list[int]:
    return [crc32(stem[1].encode()) for stem in _STEM.finditer(word[: 8 * MOST_STEMS])]
