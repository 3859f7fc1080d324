"""What is wrong with each pair of a corpus, whatever the experiment's dev and test sets are."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b

import numpy as np

from stillhouse.corpora.filters.alignment import alignment_ranks
from stillhouse.corpora.filters.decoys import FEWEST_PAIRS, threshold
from stillhouse.corpora.filters.lengths import count_words, length_fault
from stillhouse.corpora.filters.runs import Run, find_runs
from stillhouse.corpora.filters.sides import foreign, side_evidence
from stillhouse.corpora.filters.stems import StemCollector, Stems
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.settings import Cleaning
from stillhouse.text.languages import base_language

COPY = "untranslated copy"
SWAPPED = "languages swapped"
FOREIGN = "in another language"
OUT_OF_STEP = "in a run of misaligned rows"
MISALIGNED = "misaligned"

_SHORTEST_COPY = 3  # words; a name is its own translation
_PLAINLY = 4  # log odds


@dataclass
class Faults:
    reasons: list[str | None]  # for each pair
    runs: list[Run] = field(default_factory=list)
    held_back: bool = False  # the corpus does not tell misaligned pairs from good ones


def find_faults(
    pairs: Iterable[Pair],
    languages: tuple[str, str],
    cleaning: Cleaning,
    encoder_ranks: np.ndarray | None = None,
) -> Faults:
    """The same for a corpus and for its reverse direction."""
    if languages[0] > languages[1]:
        pairs = (pair[::-1] for pair in pairs)
    if not cleaning.copies and not cleaning.misaligned:
        return Faults([length_fault(*pair, cleaning) for pair in pairs])
    differ = base_language(languages[0]) != base_language(languages[1])
    sources, targets, identities, usable = StemCollector(), StemCollector(), array("Q"), array("b")
    faults = Faults([])
    for source, target in pairs:
        stems = sources.add(source), targets.add(target)
        same = stems[0] == stems[1]
        copied = same and differ and cleaning.copies and is_copy(source, target)
        faults.reasons.append(COPY if copied else length_fault(source, target, cleaning))
        identities.frombytes(blake2b(f"{source}\t{target}".encode(), digest_size=8).digest())
        usable.append(all(stems) and not same)
    if cleaning.misaligned and any(usable):
        sides = sources.stems(), targets.stems()
        evidence = side_evidence(*sides) * differ
        swapped = (evidence < -_PLAINLY).all(0)
        rows = np.flatnonzero(np.asarray(usable, bool) & ~swapped)
        fit = _fit(sides, np.asarray(identities), rows, encoder_ranks)
        faults.held_back = not fit.any()
        characters = sides[0].characters, sides[1].characters
        faults.runs = find_runs(characters, fit, evidence.sum(0))
        for run in faults.runs:
            _blame(faults, range(run.start, run.stop), SWAPPED if run.swapped else OUT_OF_STEP)
        _blame(faults, np.flatnonzero(swapped), SWAPPED)
        _blame(faults, np.flatnonzero(fit < 0), MISALIGNED)
        _blame(faults, np.flatnonzero(foreign(sides[0]) | foreign(sides[1])), FOREIGN)
    return faults


def is_copy(source: str, target: str) -> bool:
    """Case, digits and punctuation aside."""
    words = [word for word in source.split() if any(map(str.isalpha, word))]
    source, target = ("".join(filter(str.isalpha, text.casefold())) for text in (source, target))
    return source == target and count_words(" ".join(words)) >= _SHORTEST_COPY


def _fit(
    sides: tuple[Stems, Stems],
    identities: np.ndarray,
    rows: np.ndarray,
    encoder_ranks: np.ndarray | None,
) -> np.ndarray:
    """-1 for a misaligned pair, 1 for a plainly good one, and 0 where no score can tell."""
    fit = np.zeros(len(identities), "i1")
    # By hash, so the file's order does not matter, and a repeated pair does not vouch for itself.
    _, firsts, inverse = np.unique(identities[rows], return_index=True, return_inverse=True)
    if len(firsts) < FEWEST_PAIRS:
        return fit
    scorings = [alignment_ranks(*sides, rows[firsts])]
    scorings += [] if encoder_ranks is None else [encoder_ranks[rows[firsts]]]
    for ranks in scorings:
        if (least := threshold(ranks)) is not None:
            fit[rows[(ranks[inverse] > 0.99) & (fit[rows] == 0)]] = 1
            fit[rows[ranks[inverse] < least]] = -1
    return fit


def _blame(faults: Faults, rows: Iterable[int], reason: str) -> None:
    for row in rows:
        faults.reasons[row] = faults.reasons[row] or reason
