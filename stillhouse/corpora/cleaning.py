"""Dropping the training pairs that would do harm, and drawing samples."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path

from stillhouse.corpora.fingerprints import sentence_key
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.pair_files import write_pairs
from stillhouse.corpora.settings import Cleaning
from stillhouse.errors import UserError
from stillhouse.files import write_json

log = logging.getLogger(__name__)

EMPTY = "empty side"
HELD_OUT = "sharing a sentence with dev or test"
TOO_LONG = "too long"
UNEVEN = "lengths too unequal"
REPEATED = "repeated"

# Characters that make up about one English word, in the scripts that have no spaces.
_CHARACTERS_PER_WORD = {
    re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+"): 1.6,  # Han
    re.compile("[\u3040-\u30ff\uff66-\uff9f]+"): 3.0,  # kana
    re.compile("[\u0e00-\u0eff]+"): 5.0,  # Thai, Lao
    re.compile("[\u0f00-\u109f\u1780-\u17ff]+"): 6.0,  # Tibetan, Burmese, Khmer
}
_UNSPACED = re.compile("|".join(script.pattern for script in _CHARACTERS_PER_WORD))
# "Danke." is rightly "Thank you very much.", so a shorter side counts as this many words.
_SHORTEST_SIDE = 3
_SAMPLE_SEED = 1


def count_words(text: str) -> float:
    if text.isascii() or not _UNSPACED.search(text):
        return len(text.split())
    words = float(sum(any(map(str.isalnum, chunk)) for chunk in _UNSPACED.sub(" ", text).split()))
    for script, characters in _CHARACTERS_PER_WORD.items():
        words += sum(map(len, script.findall(text))) / characters
    return words


def clean(
    pairs: Iterable[Pair],
    languages: Sequence[str],
    cleaning: Cleaning,
    held_out: Iterable[str],
    out: Path,
) -> None:
    """Writes the pairs that pass, and `cleaning.json`. A pair counts under its first fault."""
    pair_filter = _Filter(cleaning, held_out)
    kept = write_pairs(filter(pair_filter.passes, pairs), out, "train", languages)
    read = kept + pair_filter.dropped.total()
    reasons = ", ".join(
        f"{count:,} {reason}" for reason, count in pair_filter.dropped.most_common()
    )
    if not kept:
        raise UserError(
            f"Cleaning left none of the {read:,} training pairs ({reasons or 'none were read'}). "
            "See that `stillhouse pairs` shows them aligned, that they are not also the dev or "
            "test set, and that the corpus's `cleaning` settings suit them."
        )
    log.info("Kept %s of %s pairs%s", f"{kept:,}", f"{read:,}", reasons and f"; dropped {reasons}")
    dropped = dict(pair_filter.dropped.most_common())
    write_json(out / "cleaning.json", {"read": read, "kept": kept, "dropped": dropped})


class _Filter:
    def __init__(self, cleaning: Cleaning, held_out: Iterable[str]) -> None:
        self.dropped: Counter[str] = Counter()
        self._cleaning = cleaning
        self._held_out = set(map(sentence_key, held_out))
        self._seen: set[int] = set()  # 64-bit hashes, a fraction of the pairs' size

    def passes(self, pair: Pair) -> bool:
        if fault := self._fault(pair):
            self.dropped[fault] += 1
        return not fault

    def _fault(self, pair: Pair) -> str | None:
        source_key, target_key = map(sentence_key, pair)
        if not source_key or not target_key:
            return EMPTY
        if source_key in self._held_out or target_key in self._held_out:
            return HELD_OUT
        if fault := self._length_fault(*pair):
            return fault
        if self._cleaning.repeated:
            if (fingerprint := hash(pair)) in self._seen:
                return REPEATED
            self._seen.add(fingerprint)
        return None

    def _length_fault(self, short: str, long: str) -> str | None:
        fewer, more = count_words(short), count_words(long)
        if fewer > more:
            short, long, fewer, more = long, short, more, fewer
        if self._cleaning.max_length and more > self._cleaning.max_length:
            return TOO_LONG
        # Characters must agree, or a language of long words would lose good pairs to one of short.
        ratio = self._cleaning.max_ratio
        if (
            ratio
            and more > ratio * max(fewer, _SHORTEST_SIDE)
            and _size(long) > ratio * _size(short)
        ):
            return UNEVEN
        return None


def _size(text: str) -> float:
    """Length in characters, where one of a dense script, such as Han, stands for several."""
    return max(len(text), 5 * count_words(text)) if _UNSPACED.search(text) else len(text)


def sample(pairs: Iterable[Pair], total: int, sample: int | None, skip: int = 0) -> Iterator[Pair]:
    """`sample` of the `total` pairs, in their order, leaving out those of a sample of `skip`."""
    if sample is None and not skip:
        return iter(pairs)
    if skip >= total:
        raise UserError(f"`skip` is {skip:,}, which leaves none of the {total:,} pairs. Lower it.")
    end = total if sample is None else skip + sample
    if end > total:
        log.warning("`sample` is %s, but there are only %s pairs", sample, total - skip)
    from numpy.random import RandomState  # the generator whose numbers NumPy keeps stable

    ranks = RandomState(_SAMPLE_SEED).permutation(total)
    return compress(pairs, (skip <= ranks) & (ranks < end))
