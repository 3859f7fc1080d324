"""Training and search on one GPU. The model that is timed in training is then searched."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench
from benchmarks.contenders import our_search, our_training
from benchmarks.corpora import multi30k
from benchmarks.figures import search_laps, search_speed, training_speed
from benchmarks.jobs import SearchJob, TrainJob
from benchmarks.race import Contender, race
from benchmarks.results import Comparison
from stillhouse.model.settings import PRESETS


def gpu(bench: Bench, device: str = "cuda") -> Iterator[Comparison]:
    with TemporaryDirectory(dir=bench.work) as model:
        yield from _training(bench, device, Path(model))
        yield from _search(bench, device, Path(model))


def _training(bench: Bench, device: str, model: Path) -> Iterator[Comparison]:
    job = TrainJob(
        multi30k(bench),
        PRESETS["tiny" if bench.quick else "iwslt"],
        batch_tokens=4096,
        permute=True,
        device=device,
        warm_updates=bench.size(260, 1),  # two epochs, since a shape is tuned on its second sight
        lap_seconds=0.0 if bench.quick else 0.9,
    )
    peer = Contender("`nn.Transformer` loop", "torch_train", job)
    if find_spec("eole"):
        peer = Contender("Eole", "eole_train", job)
    kept = replace(job, optimizer="muon", epochs=bench.size(12, 3), out=model)
    contenders = [our_training(job, "Adam"), our_training(kept, "Muon"), peer]
    *ours, other = map(training_speed, race(bench, contenders, bench.size(3, 1), True))
    for figure in ours:
        work = f"GPU: train `iwslt`, random order, {figure.name}"
        yield Comparison(work, "tokens/s", figure, other)


def _search(bench: Bench, device: str, model: Path) -> Iterator[Comparison]:
    corpus = multi30k(bench)
    _, test, dev = search_laps(corpus, "test", "dev")
    # A GPU prepares its kernels for each shape, so it warms up on a whole set.
    job = SearchJob(model, (dev, test), device=device)
    contenders = [our_search(replace(job, variations=5)), our_search(job, "one variation")]
    five, one = (search_speed(corpus, run) for run in race(bench, contenders, 1, True))
    yield Comparison("GPU: beam 5, 5 variations", "sentences/s", five, one)
