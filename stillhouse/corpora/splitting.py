"""Writing a corpus's splits, and drawing dev and test sets for a corpus that has none."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import blake2b
from itertools import chain
from pathlib import Path

import numpy as np

from stillhouse.corpora.fingerprints import are_seen, sentence_key
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.pair_files import stored_pairs, write_pairs
from stillhouse.corpora.settings import SPLITS
from stillhouse.errors import UserError

log = logging.getLogger(__name__)

_ONE_IN = 10
_MOST_PAIRS = 1000
_CANDIDATES = 3 * _ONE_IN * _MOST_PAIRS  # enough even if two in three share a sentence
_SEED = b"split 1"


def write_splits(splits: Mapping[str, Iterable[Pair]], languages: Sequence[str], out: Path) -> None:
    """Writes all three splits. One that is not given is empty."""
    for split in SPLITS:
        count = write_pairs(splits.get(split, ()), out, split, languages)
        if split in splits and not count:
            raise UserError(f"The corpus's `{split}` set holds no sentence pairs.")


def draw_sets(
    pairs: Iterable[Pair],
    languages: Sequence[str],
    out: Path,
    draws: Collection[str],
    learned: np.ndarray | None = None,
) -> None:
    """Writes the splits in `draws`, with no pair whose fingerprint a model has `learned`.

    Drawn pairs stay in `train`. Cleaning removes them from there, along with every other pair that
    shares a sentence with them.
    """
    missing = [split for split in SPLITS if split in draws]
    given = chain(stored_pairs(out, "dev", languages), stored_pairs(out, "test", languages))
    pool = _unrelated(_shuffled(pairs), given)
    keys = " and ".join(f"`{split}`" for split in missing)
    if len(pool) < _ONE_IN:
        raise UserError(
            f"The corpus is too small to draw a {' and a '.join(missing)} set from: that takes "
            f"{_ONE_IN} pairs that pass cleaning and share no sentence, and the first file of "
            f"`train` has {len(pool)}. Add pairs there, or set {keys} to your own."
        )
    size = drawn_size(len(pool))
    if learned is not None:
        pool = [pair for pair, seen in zip(pool, are_seen(pool, learned), strict=True) if not seen]
        if len(pool) // 2 < min(size, _ONE_IN):
            raise UserError(
                f"A model folder that this experiment uses has learned from all but {len(pool):,} "
                f"of the corpus's pairs, so no {' or '.join(missing)} set can be drawn. Set "
                f"{keys} to sentences that it has not seen."
            )
        size = min(size, len(pool) // 2)
    for split in missing:
        # Each has its own place, so that a test set drawn alone is not an earlier run's dev set.
        index = ("dev", "test").index(split)
        write_pairs(pool[index * size : (index + 1) * size], out, split, languages)
        log.info("Drew %s pairs for the %s set", f"{size:,}", split)


def drawn_size(pairs: int) -> int:
    return min(pairs // _ONE_IN, _MOST_PAIRS)


def _shuffled(pairs: Iterable[Pair]) -> list[Pair]:
    """The first distinct pairs of a seeded order.

    The order follows each pair's text, so sorting a file or swapping its languages changes nothing.
    """
    best: dict[bytes, Pair] = {}
    for pair in pairs:
        best[blake2b("\t".join(sorted(pair)).encode(), digest_size=8, salt=_SEED).digest()] = pair
        if len(best) == 4 * _CANDIDATES:
            best = {rank: best[rank] for rank in sorted(best)[:_CANDIDATES]}
    return [best[rank] for rank in sorted(best)[:_CANDIDATES]]


def _unrelated(pairs: Iterable[Pair], given: Iterable[Pair]) -> list[Pair]:
    """The pairs that have no empty side, and share no sentence with an earlier or a given one."""
    taken = {"", *map(sentence_key, chain.from_iterable(given))}
    pool = []
    for pair in pairs:
        if taken.isdisjoint(keys := set(map(sentence_key, pair))):
            taken |= keys
            pool.append(pair)
    return pool
