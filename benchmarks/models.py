"""The trained models that rows share. Each is trained once, and kept in the work folder."""

from dataclasses import replace
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.contenders import our_training
from benchmarks.corpora import alt, multi30k, wide_multi30k
from benchmarks.jobs import Corpus, TrainJob
from benchmarks.race import Contender, alone
from stillhouse.model.settings import PRESETS, Training

BATCH_TOKENS = 1536


def our_job(corpus: Corpus) -> TrainJob:
    return TrainJob(corpus, PRESETS["tiny"], BATCH_TOKENS, Training.optimizer)


def multi30k_model(bench: Bench) -> Path:
    return _permuted(bench, multi30k(bench), epochs=3)


def alt_model(bench: Bench) -> Path:
    return _permuted(bench, alt(bench), epochs=3)


def wide_model(bench: Bench) -> Path:
    def make(out: Path) -> None:
        job = multi30k_model(bench), wide_multi30k(bench).folder, out
        alone(bench, Contender("widening", "widen", job))

    return bench.made("multi30k-wide-model", make)


def export(bench: Bench, shortlist: bool) -> Path:
    def make(out: Path) -> None:
        job = multi30k_model(bench), multi30k(bench) if shortlist else None, out
        alone(bench, Contender("exporting", "export", job))

    return bench.made("export-shortlist" if shortlist else "export", make)


def _permuted(bench: Bench, corpus: Corpus, epochs: int) -> Path:
    def make(out: Path) -> None:
        alone(bench, our_training(replace(our_job(corpus), permute=True, epochs=epochs, out=out)))

    return bench.made(f"{corpus.folder.name}-model", make)
