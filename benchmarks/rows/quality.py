"""The time to reach the BLEU that Eole, the faster peer, has after four epochs of Multi30k."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench, say
from benchmarks.contenders import eole_search, eole_training, our_search, our_training
from benchmarks.corpora import bleu, multi30k
from benchmarks.figures import search_laps
from benchmarks.jobs import SearchJob
from benchmarks.models import our_job
from benchmarks.race import Contender, alone, race
from benchmarks.results import Comparison, Figure, Target
from benchmarks.rows.training import EOLE_TINY
from stillhouse.files import read_json, write_json

PEER_EPOCHS = 4
# The learning rate falls to zero at the end of a run, so each length is a run of its own.
OUR_EPOCHS = 1.5, 2, 2.5, 3, 4


@dataclass(frozen=True)
class _Cost:
    seconds: float
    megabytes: float


def time_to_bleu(bench: Bench) -> Iterator[Comparison]:
    """Ours is the shortest run that matches the peer on dev. Only that one sees the test set."""
    corpus, peer_model = multi30k(bench), eole_model(bench)
    peer_search = eole_search(bench, SearchJob(peer_model, bf16=False))
    goal = _bleu(bench, peer_search, "dev")
    for epochs in OUR_EPOCHS:
        with TemporaryDirectory(dir=bench.work) as scratch:
            job = replace(our_job(corpus), epochs=epochs, out=Path(scratch))
            run, search = alone(bench, our_training(job)), our_search(SearchJob(Path(scratch)))
            reached = _bleu(bench, search, "dev")
            say(f"  {epochs} epochs, {run.seconds:.0f} s: dev BLEU {reached:.2f}, Eole {goal:.2f}")
            if reached >= goal or epochs == OUR_EPOCHS[-1]:
                ours = Figure(run.name, run.seconds, run.megabytes, _bleu(bench, search, "test"))
                break
    cost = _Cost(**read_json(peer_model / "cost.json"))
    name = f"Eole, {PEER_EPOCHS} epochs"
    peer = Figure(name, cost.seconds, cost.megabytes, _bleu(bench, peer_search, "test"))
    if reached >= goal:
        work = f"Train `tiny` to Eole's dev BLEU ({epochs} epochs)"
        yield Comparison(work, "s", ours, peer, Target(at_least=5))
    else:
        yield Comparison(
            f"Train `tiny`, {epochs} epochs: **below Eole's dev BLEU**", "s", ours, peer
        )


def eole_model(bench: Bench) -> Path:
    def make(out: Path) -> None:
        job = replace(our_job(multi30k(bench)), batch_tokens=EOLE_TINY, epochs=PEER_EPOCHS, out=out)
        run = alone(bench, eole_training(bench, job))
        say(f"  Eole: {run.seconds:.0f} s, {run.rate:,.0f} tokens a second")
        write_json(out / "cost.json", asdict(_Cost(run.seconds, run.megabytes)))

    return bench.made("eole-model", make)


def _bleu(bench: Bench, search: Contender, split: str) -> float:
    corpus = multi30k(bench)
    assert isinstance(search.job, SearchJob)
    job = replace(search.job, laps=search_laps(corpus, split))
    [run] = race(bench, [replace(search, job=job)], laps=1)
    return bleu(corpus, split, run.laps[0].lines, subwords=True)
