"""Target tokens a second in training, without padding, once every toolkit is warm."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.contenders import eole_training, fairseq_training, our_training
from benchmarks.corpora import alt, multi30k, wide_multi30k
from benchmarks.figures import training_speed
from benchmarks.jobs import Corpus, TrainJob
from benchmarks.models import our_job
from benchmarks.race import Contender, race
from benchmarks.results import Comparison, Figure
from stillhouse.model.settings import PRESETS

# The batch sizes at which each peer is fastest.
EOLE_TINY, FAIRSEQ_TINY = 512, 512
FAIRSEQ_IWSLT = 1024


def train_tiny(bench: Bench) -> Iterator[Comparison]:
    job = replace(_tiny_job(bench, multi30k(bench)), warm_updates=bench.size(60, 1))
    contenders = [our_training(job), *_tiny_peers(bench, job), _ceiling(job)]
    ours, eole, fairseq, ceiling = _speeds(bench, contenders, laps=8)
    work = "Train `tiny`"
    yield Comparison(work, "tokens/s", ours, eole)
    yield Comparison(work, "tokens/s", ours, fairseq)
    yield Comparison(work, "tokens/s", ours, replace(ceiling, megabytes=None))


def train_iwslt(bench: Bench) -> Iterator[Comparison]:
    """With the paper's optimiser and batch size, and with Muon, which multiplies matrices too."""
    job = TrainJob(multi30k(bench), PRESETS["iwslt"], bench.size(4096, 64), warm_updates=2)
    job = replace(job, lap_seconds=bench.size(2, 0))
    small = replace(job, batch_tokens=bench.size(FAIRSEQ_IWSLT, 64))
    contenders = [
        our_training(job, "Adam"),
        our_training(replace(job, optimizer="muon"), "Muon"),
        our_training(small, "small batches"),
        eole_training(bench, replace(job, autocast=True)),
        fairseq_training(bench, small),
        _ceiling(job),
    ]
    adam, muon, lighter, eole, fairseq, ceiling = _speeds(bench, contenders, laps=5)
    work = "Train `iwslt`, Adam"
    yield Comparison(work, "tokens/s", adam, eole)
    yield Comparison(work, "tokens/s", adam, fairseq)
    yield Comparison(work, "tokens/s", adam, replace(ceiling, megabytes=None))
    yield Comparison("Train `iwslt`, Muon", "tokens/s", muon, eole)
    work = "Train `iwslt`, Adam, at fairseq's batch size"
    yield Comparison(work, "tokens/s", lighter, fairseq)


def permutation(bench: Bench) -> Iterator[Comparison]:
    # Many short laps, since the difference is smaller than a machine's drift.
    job = replace(_tiny_job(bench, multi30k(bench)), lap_seconds=0.0)
    contenders = [our_training(replace(job, permute=True)), our_training(job, "without")]
    permuted, plain = _speeds(bench, contenders, laps=120)
    work = "Train `tiny`, random order"
    yield Comparison(work, "tokens/s", permuted, plain)


def train_float32(bench: Bench) -> Iterator[Comparison]:
    job = replace(_tiny_job(bench, multi30k(bench)), bf16=False)
    yield from _against_peers(bench, "Train `tiny`, float32", job)


def train_long(bench: Bench) -> Iterator[Comparison]:
    job = _tiny_job(bench, alt(bench))
    yield from _against_peers(bench, "Train `tiny`, ALT's long sentences", job)


def train_wide(bench: Bench) -> Iterator[Comparison]:
    job = replace(_tiny_job(bench, wide_multi30k(bench)), warm_updates=bench.size(8, 1))
    yield from _against_peers(bench, "Train `tiny`, 32,000 words", job)


def _against_peers(bench: Bench, work: str, job: TrainJob) -> Iterator[Comparison]:
    ours, *peers = _speeds(bench, [our_training(job), *_tiny_peers(bench, job)], laps=5)
    for peer in peers:
        yield Comparison(work, "tokens/s", ours, peer)


def _tiny_job(bench: Bench, corpus: Corpus) -> TrainJob:
    return replace(our_job(corpus), warm_updates=bench.size(20, 1), lap_seconds=bench.size(1, 0))


def _tiny_peers(bench: Bench, job: TrainJob) -> list[Contender]:
    # bf16 kernels are prepared once for each shape, so Eole warms up on as many tokens as we do.
    updates = job.warm_updates * job.batch_tokens // EOLE_TINY
    return [
        eole_training(bench, replace(job, batch_tokens=EOLE_TINY, warm_updates=updates)),
        fairseq_training(bench, replace(job, batch_tokens=FAIRSEQ_TINY)),
    ]


def _ceiling(job: TrainJob) -> Contender:
    return Contender("matrix-product ceiling", "ceiling", replace(job, lap_seconds=0.3))


def _speeds(bench: Bench, contenders: list[Contender], laps: int) -> list[Figure]:
    return [training_speed(run) for run in race(bench, contenders, bench.size(laps, 1))]
