"""Dropping the training pairs that would do harm, and drawing samples."""

import csv
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, islice
from pathlib import Path
from typing import Any, NamedTuple

from stillhouse.corpora.filters.repair import repaired
from stillhouse.corpora.fingerprints import sentence_key
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.pair_files import write_pairs
from stillhouse.corpora.screening import Place
from stillhouse.corpora.settings import Cleaning
from stillhouse.errors import UserError
from stillhouse.files import read_json, write_json

log = logging.getLogger(__name__)

COUNTS, DROPPED = "cleaning.json", "dropped.tsv"
EMPTY = "empty side"
HELD_OUT = "sharing a sentence with dev or test"
REPEATED = "repeated"
_SAMPLE_SEED = 1


class Dropped(NamedTuple):
    file: str
    row: str
    reason: str
    source: str
    target: str


def clean(
    pairs: Iterable[tuple[Pair, Place]],
    languages: Sequence[str],
    cleaning: Cleaning,
    held_out: Iterable[str],
    out: Path,
    **facts: Any,
) -> None:
    """Writes the pairs that pass, the others, and their counts beside the `facts`.

    A pair counts under its first fault.
    """
    pair_filter, dropped, repairs = _Filter(cleaning, held_out), Counter[str](), 0

    def passing(table: Any) -> Iterator[Pair]:
        nonlocal repairs
        for pair, place in pairs:
            repairs += bool(place.repaired)
            if fault := pair_filter.fault(pair, place.fault):
                dropped[fault] += 1
                table.writerow((place.file, place.row, fault, *pair))
            else:
                yield pair

    with dropped_table(out / DROPPED) as table:
        kept = write_pairs(passing(table), out, "train", languages)
    read = kept + dropped.total()
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common())
    if not kept:
        raise UserError(
            f"Cleaning left none of the {read:,} training pairs ({reasons or 'none were read'}). "
            "See that `stillhouse pairs` shows them aligned, that they are not also the dev or "
            "test set, and that the corpus's `cleaning` settings suit them."
        )
    log.info("Kept %s of %s pairs%s", f"{kept:,}", f"{read:,}", reasons and f"; dropped {reasons}")
    counts = {"read": read, "kept": kept, "dropped": dict(dropped.most_common())}
    write_json(out / COUNTS, counts | {"repaired": repairs} | facts)


@contextmanager
def dropped_table(path: Path) -> Iterator[Any]:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file, "excel-tab", lineterminator="\n")
        table.writerow(Dropped._fields)
        yield table


def dropped_pairs(folder: Path, files: Sequence[str] = ()) -> Iterator[Dropped]:
    """`files` are the paths that the corpus's files have now. Renaming one reruns nothing."""
    if not (folder / DROPPED).exists():
        return
    now = dict(zip(read_json(folder / COUNTS).get("files", ()), files, strict=False))
    with (folder / DROPPED).open(encoding="utf-8", newline="") as file:
        for name, *rest in islice(csv.reader(file, "excel-tab"), 1, None):
            path, comma, sheet = name.partition(", sheet ")
            yield Dropped(now.get(path, path) + comma + sheet, *rest)


class _Filter:
    def __init__(self, cleaning: Cleaning, held_out: Iterable[str]) -> None:
        self._repeated = cleaning.repeated
        # A published test set is not repaired, and its sentences in `train` are.
        texts = (form for text in held_out for form in {text, repaired(text) * cleaning.repair})
        self._held_out = set(map(sentence_key, texts))
        self._seen: set[int] = set()  # 64-bit hashes, a fraction of the pairs' size

    def fault(self, pair: Pair, found: str) -> str | None:
        """`found` is the fault that was found in reading it, if any."""
        source_key, target_key = map(sentence_key, pair)
        if not source_key or not target_key:
            return EMPTY
        if source_key in self._held_out or target_key in self._held_out:
            return HELD_OUT
        if found or not self._repeated:
            return found
        if (fingerprint := hash(pair)) in self._seen:
            return REPEATED
        self._seen.add(fingerprint)
        return None


def sample[T](pairs: Iterable[T], total: int, sample: int | None, skip: int = 0) -> Iterator[T]:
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
