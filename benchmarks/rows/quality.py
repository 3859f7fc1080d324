"""The time to reach the BLEU that each peer has after four epochs of Multi30k."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import peer_models
from benchmarks.bench import Bench, say
from benchmarks.contenders import fairseq_training, our_search, our_training
from benchmarks.corpora import multi30k
from benchmarks.figures import search_bleu
from benchmarks.jobs import SearchJob
from benchmarks.models import our_job
from benchmarks.race import alone, race
from benchmarks.results import Comparison, Figure, Target

# The learning rate falls to zero at the end of a run, so each length is a run of its own.
OUR_EPOCHS = 1.5, 2, 2.5, 3, 4


@dataclass(frozen=True)
class _Goal:
    peer: Figure
    dev_bleu: float


def time_to_bleu(bench: Bench) -> Iterator[Comparison]:
    """Ours is the shortest run that matches the peer on dev. Only such runs see the test set."""
    goals = [_eole(bench), _fairseq(bench)]
    for epochs in OUR_EPOCHS:
        with TemporaryDirectory(dir=bench.work) as scratch:
            job = replace(our_job(multi30k(bench)), epochs=epochs, out=Path(scratch))
            run, search = alone(bench, our_training(job)), our_search(SearchJob(Path(scratch)))
            reached = search_bleu(bench, search, "dev")
            say(f"  {epochs} epochs: {run.seconds:.1f} s, dev BLEU {reached:.2f}")
            if met := [goal for goal in goals if reached >= goal.dev_bleu]:
                ours = Figure("", run.seconds, run.megabytes, search_bleu(bench, search, "test"))
        for goal in met:
            work = f"Train `tiny` to dev BLEU {goal.dev_bleu:.1f}, {epochs} epochs"
            yield Comparison(work, "s", ours, goal.peer, Target(at_least=5))
            goals.remove(goal)
        if not goals:
            return
    for goal in goals:
        work = f"Train `tiny` to dev BLEU {goal.dev_bleu:.1f}: **not reached**"
        yield Comparison(work, "s", Figure("", run.seconds), goal.peer)


def _eole(bench: Bench) -> _Goal:
    cost, scores = peer_models.eole_cost(bench), peer_models.eole_scores(bench)
    return _Goal(Figure("Eole, 4 epochs", cost.seconds, cost.megabytes, scores.test), scores.dev)


def _fairseq(bench: Bench) -> _Goal:
    """Its time is that of four epochs at its steady rate, so it pays nothing to start or save."""
    scores = peer_models.fairseq_scores(bench)
    job = replace(peer_models.fairseq_job(bench), warm_updates=bench.size(15, 1))
    [run] = race(bench, [fairseq_training(bench, job)], laps=bench.size(15, 1))
    targets = job.corpus.sides("train")[1]
    seconds = job.epochs * (len(targets.ids) + len(targets)) / run.rate
    return _Goal(Figure("fairseq, 4 epochs", seconds, run.megabytes, scores.test), scores.dev)
