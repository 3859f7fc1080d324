"""The sentences that are searched, and the figures that a run gives."""

from itertools import islice

from benchmarks.corpora import bleu
from benchmarks.jobs import Corpus
from benchmarks.race import Run
from benchmarks.results import Figure
from stillhouse.files import read_lines

WARM_UP_LINES = 8


def search_laps(
    corpus: Corpus, *splits: str, most: int | None = None, subwords: bool = True
) -> tuple[list[str], ...]:
    """A few training sentences, then the splits. Nothing is timed on a second sight of it."""
    path = corpus.subwords if subwords else corpus.text
    limits = [("train", WARM_UP_LINES), *((split, most) for split in splits)]
    return tuple(list(islice(read_lines(path(split)), limit)) for split, limit in limits)


def training_speed(run: Run) -> Figure:
    return Figure(run.name, run.rate, run.megabytes)


def search_speed(corpus: Corpus, run: Run, subwords: bool = True) -> Figure:
    """The first lap is of the test set."""
    score = bleu(corpus, "test", run.laps[0].lines, subwords)
    return Figure(run.name, run.rate, run.megabytes, score)
