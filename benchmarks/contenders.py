"""Each toolkit at the best settings that we found for it."""

import subprocess
from dataclasses import replace
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.environments import EOLE, FAIRSEQ
from benchmarks.jobs import Corpus, SearchJob, TrainJob
from benchmarks.race import Contender
from stillhouse.files import read_lines, write_lines

SHARDED = "fairseq, sharded"
SEARCH_BATCH_SIZE = 32  # sentences; both peers are slower with more


def our_training(job: TrainJob, name: str = "Stillhouse") -> Contender:
    return Contender(name, "stillhouse_train", job)


def eole_training(bench: Bench, job: TrainJob) -> Contender:
    return Contender("Eole", "eole_train", job, EOLE.python(bench))


def fairseq_training(bench: Bench, job: TrainJob) -> Contender:
    job = replace(job, corpus=binarised(bench, job.corpus))
    return Contender("fairseq", "fairseq_train", job, FAIRSEQ.python(bench))


def our_search(job: SearchJob, name: str = "Stillhouse") -> Contender:
    return Contender(name, "stillhouse_search", job)


def eole_search(bench: Bench, job: SearchJob) -> Contender:
    return Contender(
        "Eole", "eole_search", replace(job, batch_size=SEARCH_BATCH_SIZE), EOLE.python(bench)
    )


def fairseq_search(bench: Bench, job: SearchJob, sharded: bool = False) -> Contender:
    """Sharded, it runs as one process for each thread."""
    job = replace(job, batch_size=SEARCH_BATCH_SIZE, workers=bench.threads if sharded else 1)
    name = SHARDED if sharded else "fairseq"
    return Contender(name, "fairseq_search", job, FAIRSEQ.python(bench))


def binarised(bench: Bench, corpus: Corpus) -> Corpus:
    def make(folder: Path) -> None:
        write_lines(folder / "symbols", (f"{symbol} 1" for symbol in read_lines(corpus.symbols)))
        subprocess.run(
            [
                FAIRSEQ.python(bench).with_name("fairseq-preprocess"),
                *("-s", corpus.languages[0], "-t", corpus.languages[1]),
                *("--trainpref", corpus.subwords("train").with_suffix("")),
                *("--validpref", corpus.subwords("dev").with_suffix("")),
                *("--srcdict", folder / "symbols", "--joined-dictionary", "--destdir", folder),
            ],
            check=True,
            capture_output=True,
        )

    return replace(corpus, folder=bench.made(f"{corpus.folder.name}-fairseq", make))
