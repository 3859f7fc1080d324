"""Writing a corpus as it is read: its repaired text, and each training pair's place and fault."""

import csv
import logging
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stillhouse.corpora.filters.faults import Faults, find_faults
from stillhouse.corpora.filters.repair import repaired
from stillhouse.corpora.lines import Pair, Row
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.corpora.settings import Cleaning, Origin
from stillhouse.corpora.splitting import draw_sets, write_splits
from stillhouse.files import write_json

log = logging.getLogger(__name__)

PLACES, NOTES, FILES = "places.tsv", "notes.json", "files.json"
HELD_BACK = (
    "The corpus is too small or too varied to tell misaligned pairs from good ones by their words, "
    "so none was dropped for that."
)
_MOST_RUNS = 20


class Place(NamedTuple):
    file: str
    row: str
    fault: str = ""  # empty if it has none
    repaired: str = ""  # likewise


class Screen:
    """Sees one split go by, repairs it, and remembers where each pair was."""

    def __init__(self, repair: bool) -> None:
        self.repair, self.files, self.rows, self.repaired = (
            repair,
            list[str](),
            array("q"),
            array("b"),
        )
        self.ends: list[int] = []  # of each part

    def pairs(self, parts: Iterable[Iterable[Row]]) -> Iterator[Pair]:
        for part in parts:
            for file, row, pair in part:
                fixed = (repaired(pair[0]), repaired(pair[1])) if self.repair else pair
                self.files.append(self.files[-1] if self.files[-1:] == [file] else file)
                self.rows.append(row)
                self.repaired.append(fixed != pair)
                yield fixed
            self.ends.append(len(self.rows))

    def run_notes(self, faults: Faults) -> list[str]:
        notes = []
        for run in faults.runs[:_MOST_RUNS]:
            first, last = run.start, run.stop - 1
            end = "" if self.files[last] == self.files[first] else f" of {self.files[last]}"
            fault = (
                "have their languages swapped" if run.swapped else "are out of step or unrelated"
            )
            notes.append(
                f"{self.files[first]}: from row {self.rows[first]} to row {self.rows[last]}{end}, "
                f"the two sides {fault}. These {run.stop - run.start:,} pairs are left out."
            )
        more = len(faults.runs) - _MOST_RUNS
        return notes + [f"{more:,} more runs of bad rows are left out."] * (more > 0)


def write_corpus(
    splits: Mapping[str, Sequence[Iterable[Row]]],
    origin: Origin,
    cleaning: Cleaning,
    out: Path,
    draws: Collection[str] = (),
    learned: np.ndarray | None = None,
    encoder_ranks: np.ndarray | None = None,
) -> None:
    """A data set's own dev and test sets stay as they are published."""
    languages = origin.languages
    screens = {
        split: Screen(cleaning.repair and bool(split == "train" or getattr(origin, split)))
        for split in splits
    }
    write_splits({split: screens[split].pairs(splits[split]) for split in splits}, languages, out)
    for split, screen in screens.items():
        if count := sum(screen.repaired):
            log.info("Repaired entities or mojibake in %s %s pairs", f"{count:,}", split)
    if not (train := screens.get("train")):
        return

    def faults_of(count: int) -> Faults:
        ranks = None if encoder_ranks is None else encoder_ranks[:count]
        pairs = islice(stored_pairs(out, "train", languages), count)
        return find_faults(pairs, languages, cleaning, ranks)

    faults = faults_of(train.ends[-1])
    for note in (notes := train.run_notes(faults)):
        log.warning("%s", note)
    write_json(out / NOTES, notes + [HELD_BACK] * faults.held_back)
    with (out / PLACES).open("w", encoding="utf-8", errors="replace", newline="") as file:
        flags = ("yes" * flag for flag in train.repaired)
        places = zip(train.files, train.rows, faults.reasons, flags, strict=True)
        csv.writer(file, "excel-tab").writerows(places)
    if draws:
        # The first file is judged alone, so that files added later leave the sets as they are.
        first = faults if len(train.ends) == 1 else faults_of(train.ends[0])
        good = compress(stored_pairs(out, "train", languages), (not r for r in first.reasons))
        draw_sets(good, languages, out, draws, learned)


def preview(
    parts: Iterable[Iterable[Row]], languages: tuple[str, str], cleaning: Cleaning
) -> tuple[int, list[str]]:
    """How many training pairs there are, and what is wrong with them. Nothing is written."""
    screen = Screen(cleaning.repair)
    faults = find_faults(screen.pairs(parts), languages, cleaning)
    counts = Counter(filter(None, faults.reasons)).most_common()
    found = [f"To drop: {', '.join(f'{n:,} {reason}' for reason, n in counts)}."] * bool(counts)
    found += [f"To repair: {sum(screen.repaired):,} with entities or mojibake."] * any(
        screen.repaired
    )
    return len(screen.rows), found + screen.run_notes(faults) + [HELD_BACK] * faults.held_back


def stored_places(folder: Path) -> Iterator[Place]:
    with (folder / PLACES).open(encoding="utf-8", newline="") as file:
        yield from map(Place._make, csv.reader(file, "excel-tab"))
