"""The time to reach the BLEU that fairseq has after four epochs of Multi30k. Eole's is lower."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench, say
from benchmarks.contenders import fairseq_training, our_search, our_training
from benchmarks.corpora import multi30k
from benchmarks.figures import search_bleu
from benchmarks.jobs import SearchJob
from benchmarks.models import our_job
from benchmarks.peer_models import fairseq_job, fairseq_scores
from benchmarks.race import alone, race
from benchmarks.results import Comparison, Figure

# The learning rate falls to zero at the end of a run, so each length is a run of its own.
OUR_EPOCHS = 2, 2.25, 2.5, 3, 4


def time_to_bleu(bench: Bench) -> Iterator[Comparison]:
    """Ours is the shortest run that matches the peer on dev. Only that run sees the test set."""
    peer_bleu, peer = fairseq_scores(bench).dev, _fairseq(bench)
    job = replace(our_job(multi30k(bench)), dropout=fairseq_job(bench).dropout)
    work = f"Train `tiny` to dev BLEU {peer_bleu:.1f}"
    for epochs in OUR_EPOCHS:
        with TemporaryDirectory(dir=bench.work) as scratch:
            run = alone(bench, our_training(replace(job, epochs=epochs, out=Path(scratch))))
            search = our_search(SearchJob(Path(scratch)))
            reached = search_bleu(bench, search, "dev")
            say(f"  {epochs} epochs: {run.seconds:.1f} s, dev BLEU {reached:.2f}")
            if reached >= peer_bleu:
                ours = Figure("", run.seconds, run.megabytes, search_bleu(bench, search, "test"))
                yield Comparison(f"{work}, {epochs} epochs", "s", ours, peer)
                return
    yield Comparison(f"{work}: not reached in {epochs} epochs", "s", Figure("", run.seconds), peer)


def _fairseq(bench: Bench) -> Figure:
    """Its time is that of four epochs at its steady rate, so it pays nothing to start or save."""
    job = replace(fairseq_job(bench), warm_updates=bench.size(15, 1))
    [run] = race(bench, [fairseq_training(bench, job)], laps=bench.size(15, 1))
    targets = job.corpus.sides("train")[1]
    seconds = job.epochs * (len(targets.ids) + len(targets)) / run.rate
    return Figure("fairseq, 4 epochs", seconds, run.megabytes, fairseq_scores(bench).test)
