"""Byte-pair encoding with subword-nmt: learning merges, and splitting a word by them."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from zlib import crc32

from subword_nmt.apply_bpe import encode

Merge = tuple[str, str]

CONTINUES = "@@"  # ends every subword but a word's last
WORD_END = "</w>"  # what merges have in its place: it ends only a word's last

# subword-nmt's time grows with the square of a word's length, and in some scripts a whole
# sentence is one word. Longer words are worked on in windows of this many characters.
_WINDOW = 64
# Learning takes some 200 bytes for each character of the distinct words.
_MOST_CHARACTERS = 4_000_000
_LEAST_COUNT = 2
_INVERTED_BYTES = bytes(reversed(range(256)))


class Codes:
    """Merges, in the order that they were learned."""

    def __init__(self, merges: Iterable[Merge]) -> None:
        self.merges = tuple(merges)
        # Of two merges that are the same, or that give the same subword, the first counts.
        self._ranks = {merge: rank for rank, merge in reversed(list(enumerate(self.merges)))}
        self._halves = {left + right: (left, right) for left, right in reversed(self.merges)}

    def split(self, word: str) -> list[str]:
        """The word's subwords, all but the last ending in `@@`."""
        *heads, tail = _windows(word)
        # The space is in no merge, and keeps a window's last letter from counting as a word's.
        subwords = [subword for head in heads for subword in self._apply(head + " ")[:-1]]
        *subwords, last = *subwords, *self._apply(tail)
        return [*(subword + CONTINUES for subword in subwords), last]

    def halves(self, subword: str) -> tuple[str, str] | None:
        """The two subwords that were merged into this one, if any were."""
        if subword.endswith(CONTINUES):
            merge = self._halves.get(subword.removesuffix(CONTINUES))
            return merge and (merge[0] + CONTINUES, merge[1] + CONTINUES)
        merge = self._halves.get(subword + WORD_END)
        return merge and (merge[0] + CONTINUES, merge[1].removesuffix(WORD_END))

    def _apply(self, word: str) -> Sequence[str]:
        # Not through the class `BPE`, which exits on empty codes and whose cache has no bound.
        return encode(word, self._ranks, {}, None, CONTINUES, (0, 2), {})


def learn_codes(word_counts: Mapping[str, int], merges: int) -> Codes:
    """The merges of `subword-nmt learn-bpe`; fewer than asked for once no pair repeats.

    The counting and merging are subword-nmt's. Its own loop spends most of its time scanning all
    pairs for the most frequent one, which a heap finds at once.
    """
    from subword_nmt import learn_bpe  # imports tqdm, which translating has no use for

    windows = _sample_windows(word_counts)
    words = [((*word[:-1], word[-1] + WORD_END), count) for word, count in windows.items()]
    pair_counts, places = learn_bpe.get_pair_statistics(words)
    queue = _PairQueue(pair_counts)
    learned: list[Merge] = []
    while len(learned) < merges and (pair := queue.pop()):
        learned.append(pair)
        changed_words = learn_bpe.replace_pair(pair, words, places)
        changes: dict[Merge, int] = defaultdict(int)
        learn_bpe.update_pair_statistics(pair, changed_words, changes, places)
        del changes[pair]
        queue.add(changes)
    return Codes(learned)


def _sample_windows(word_counts: Mapping[str, int]) -> Mapping[str, int]:
    """Counts of all windows or, if they are too many, of a fair sample.

    A window seen fewer than `floor` times is kept by chance, in proportion to its count, and then
    counts `floor` times. Every pair's expected count stays the same.
    """
    counts: Counter[str] = Counter()
    for word, count in word_counts.items():
        for window in _windows(word):
            counts[window] += count
    sample: Mapping[str, int] = counts
    floor = 1
    while sum(map(len, sample)) > _MOST_CHARACTERS:
        floor *= 2
        sample = {w: max(n, floor) for w, n in counts.items() if crc32(w.encode()) % floor < n}
    return sample


class _PairQueue:
    """Pairs by count and then, as subword-nmt has it, by reverse alphabetical order."""

    def __init__(self, counts: Mapping[Merge, int]) -> None:
        self._counts: dict[Merge, int] = defaultdict(int)
        self._heap: list[tuple[int, bytes, bytes, Merge]] = []
        self._reversed = cache(lambda text: text.encode().translate(_INVERTED_BYTES) + b"\xff")
        self.add(counts)

    def add(self, changes: Mapping[Merge, int]) -> None:
        for pair, change in changes.items():
            self._counts[pair] += change
            if change > 0:  # a fallen count is noticed when its pair reaches the top
                self._push(pair)

    def pop(self) -> Merge | None:
        while self._heap:
            negated_count, _, _, pair = heapq.heappop(self._heap)
            if self._counts[pair] == -negated_count:
                del self._counts[pair]
                return pair
            self._push(pair)
        return None

    def _push(self, pair: Merge) -> None:
        if (count := self._counts[pair]) >= _LEAST_COUNT:
            entry = (-count, self._reversed(pair[0]), self._reversed(pair[1]), pair)
            heapq.heappush(self._heap, entry)


def _windows(word: str) -> list[str]:
    return [word[start : start + _WINDOW] for start in range(0, len(word), _WINDOW)]
