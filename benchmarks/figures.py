"""The sentences that are searched, and the figures that a run gives."""

from dataclasses import replace
from itertools import islice

from benchmarks.bench import Bench
from benchmarks.corpora import bleu, multi30k
from benchmarks.jobs import Corpus, SearchJob
from benchmarks.race import Contender, Run, race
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


def search_bleu(bench: Bench, search: Contender, split: str) -> float:
    """On Multi30k."""
    corpus = multi30k(bench)
    assert isinstance(search.job, SearchJob)
    job = replace(search.job, laps=search_laps(corpus, split))
    [run] = race(bench, [replace(search, job=job)], laps=1)
    return bleu(corpus, split, run.laps[0].lines, subwords=True)
