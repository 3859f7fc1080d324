"""Which sentences count as the same, and a model's record of those that it learned from."""

import re
import string
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from unicodedata import normalize

import numpy as np
import regex

from stillhouse.corpora.lines import Pair
from stillhouse.errors import UserError

FINGERPRINTS = "fingerprints.npy"
UNKNOWN = 0  # among a model's fingerprints if some model behind it had none

# Soft hyphens, zero-width spaces, joiners and direction marks; and the dot that İ leaves on i.
_UNSEEN = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|(?<=i)\u0307")
_ASCII_MARKS = string.punctuation.encode()
_MARKS = regex.compile(r"[\p{P}\p{Sk}$+<=>|~]+")  # the same, in any script


def sentence_key(text: str) -> str:
    """The same for sentences that differ only in case, spacing, punctuation or Unicode form."""
    if text.isascii():
        folded = "".join(text.lower().split())
        return folded.encode().translate(None, _ASCII_MARKS).decode() or folded
    # NFKD would make an accent of the apostrophe ´.
    folded = normalize("NFKD", normalize("NFKD", text.replace("´", "'")).casefold())
    folded = _UNSEEN.sub("", "".join(folded.replace("ı", "i").split()))
    return _MARKS.sub("", folded) or folded


def fingerprints_of(sentences: Iterable[str]) -> np.ndarray:
    keys = (sentence_key(sentence).encode() for sentence in sentences)
    hashes = (int.from_bytes(blake2b(key, digest_size=8).digest()) for key in keys)
    return np.fromiter(hashes, np.uint64)


def write_fingerprints(pairs: Iterable[Pair], folder: Path) -> None:
    np.save(folder / FINGERPRINTS, np.unique(fingerprints_of(chain.from_iterable(pairs))))


def read_fingerprints(folders: Iterable[Path]) -> np.ndarray:
    """Of all those corpora or models together, sorted."""
    found = [np.zeros(0, np.uint64)]
    for path in (folder / FINGERPRINTS for folder in folders):
        try:
            found.append(np.load(path) if path.exists() else np.array([UNKNOWN], np.uint64))
        except (ValueError, EOFError):
            raise UserError(f"{path} is damaged. Copy the whole model folder again.") from None
    return np.unique(np.concatenate(found))


def are_seen(pairs: Sequence[Pair], fingerprints: np.ndarray) -> np.ndarray:
    """For each pair, whether either side is among the fingerprints."""
    ours = fingerprints_of(chain.from_iterable(pairs))
    seen = np.isin(ours, fingerprints)
    return seen[0::2] | seen[1::2]


def find_seen(pairs: Sequence[Pair], fingerprints: np.ndarray, split: str) -> list[int]:
    """The lines of a dev or test set to leave out. Enough others must remain."""
    seen, total = np.flatnonzero(are_seen(pairs, fingerprints)).tolist(), len(pairs)
    if total - len(seen) < max(total / 10, min(total / 2, 10)):
        raise UserError(
            f"{len(seen):,} of the {total:,} {split} pairs were learned from by a model that is "
            f"scored on them, or by its parent or teacher, which leaves too few. Set the corpus's "
            f"`{split}` to sentences that it has not seen."
        )
    return seen
