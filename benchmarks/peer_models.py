"""The models that the peers have after four epochs of Multi30k, and fairseq's scores."""

import os
import re
import subprocess
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.contenders import binarised, eole_training, fairseq_training
from benchmarks.corpora import bleu, multi30k
from benchmarks.environments import FAIRSEQ
from benchmarks.jobs import BEAM, TrainJob
from benchmarks.models import our_job
from benchmarks.race import alone
from stillhouse.files import read_json, write_json

EPOCHS = 4


@dataclass(frozen=True)
class Scores:
    dev: float
    test: float


def eole_model(bench: Bench) -> Path:
    def make(out: Path) -> None:
        job = replace(our_job(multi30k(bench)), epochs=EPOCHS, out=out)
        alone(bench, eole_training(bench, job))

    return bench.made("eole-model", make)


def fairseq_job(bench: Bench) -> TrainJob:
    """So short a run scores higher on dev without dropout, in fairseq and in Stillhouse."""
    return replace(our_job(multi30k(bench)), batch_tokens=1024, epochs=EPOCHS, dropout=0.0)


def fairseq_model(bench: Bench) -> Path:
    def make(out: Path) -> None:
        alone(bench, fairseq_training(bench, replace(fairseq_job(bench), out=out)))

    return bench.made("fairseq-model", make)


def fairseq_scores(bench: Bench) -> Scores:
    def make(out: Path) -> None:
        dev, test = (_fairseq_bleu(bench, split) for split in ("dev", "test"))
        write_json(out / "scores.json", asdict(Scores(dev, test)))

    return Scores(**read_json(bench.made("fairseq-scores", make) / "scores.json"))


def _fairseq_bleu(bench: Bench, split: str) -> float:
    corpus = multi30k(bench)
    found = subprocess.run(
        [
            FAIRSEQ.python(bench).with_name("fairseq-interactive"),
            binarised(bench, corpus).folder,
            *("--path", fairseq_model(bench) / "checkpoint_last.pt"),
            *("--input", corpus.subwords(split)),
            *f"--cpu --beam {BEAM} --buffer-size 2000 --batch-size 64".split(),
        ],
        env={**os.environ, "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"},
        capture_output=True,
        check=True,
    )
    lines = re.findall(r"^H-\d+\t.*\t(.*)$", found.stdout.decode(), re.MULTILINE)
    return bleu(corpus, split, lines, subwords=True)
