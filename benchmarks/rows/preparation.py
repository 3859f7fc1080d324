"""From raw text to ids: against the peers' commands, and on a corpus ten times the size."""

import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench, say
from benchmarks.contenders import our_training
from benchmarks.corpora import DE_EN, mirrored
from benchmarks.environments import FAIRSEQ
from benchmarks.jobs import MERGES, SEED, Corpus
from benchmarks.models import our_job
from benchmarks.race import environment, race
from benchmarks.results import Comparison, Figure
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.pair_files import write_pairs
from stillhouse.model.sequences import Sequences

TEXT_STEPS = "tokenise", "bpe", "encode"

# The two languages run side by side, to use both cores.
PEER_COMMANDS = """
set -e
both() {{ $1 de & first=$!; $1 en; wait $first; }}
tokenise() {{ sacremoses -q -l $1 -j 1 tokenize < train.$1 > tokens.$1; }}
split() {{ subword-nmt apply-bpe -c codes < tokens.$1 > subwords.$1; }}
both tokenise
cat tokens.de tokens.en > tokens
subword-nmt learn-bpe -s {merges} --num-workers {threads} -i tokens -o codes
both split
fairseq-preprocess -s de -t en --trainpref subwords --joined-dictionary --workers {threads}
"""


def preparation(bench: Bench) -> Iterator[Comparison]:
    with TemporaryDirectory(dir=bench.work) as scratch:
        folder = Path(scratch)
        write_pairs(_tatoeba(bench), folder, "train", DE_EN)
        ours, peer = _ours(bench, folder, TEXT_STEPS), _peer(bench, folder)
    yield Comparison("Raw text to ids, Tatoeba de-en", "s", ours, peer)


def scale(bench: Bench) -> Iterator[Comparison]:
    real, size = _tatoeba(bench), bench.size(1_700_000, 20_000)
    with TemporaryDirectory(dir=bench.work) as small, TemporaryDirectory(dir=bench.work) as large:
        figures = []
        for folder, count in (Path(small), size // 10), (Path(large), size):
            write_pairs(recombined(real, count), folder, "raw", DE_EN)
            figure = _ours(bench, folder, ("read", "clean", *TEXT_STEPS))
            figures.append(replace(figure, name=f"{count:,} pairs"))
        work = f"Read, clean and encode {size:,} generated pairs"
        yield Comparison(work, "s", figures[1], figures[0])
        memory = Figure("", _training_megabytes(bench, Corpus(Path(large), DE_EN)))
    yield Comparison("Peak memory, training `tiny` on them", "MB", memory)


def _tatoeba(bench: Bench) -> list[Pair]:
    return list(islice(mirrored("tatoeba/de-en", DE_EN), 0, None, bench.size(1, 200)))


def recombined(real: Sequence[Pair], count: int) -> Iterator[Pair]:
    """Each joins two real pairs, so nearly all are distinct."""
    generator = random.Random(SEED)
    for _ in range(count):
        first, second = generator.choices(real, k=2)
        yield f"{first[0]} {second[0]}", f"{first[1]} {second[1]}"


def _ours(bench: Bench, folder: Path, steps: Sequence[str]) -> Figure:
    seconds, peaks = 0.0, []
    for step in steps:
        command = [sys.executable, "-m", "benchmarks.workers.prepare", step, str(folder)]
        start = time.perf_counter()
        peaks.append(float(subprocess.check_output(command, env=environment(bench))))
        took = time.perf_counter() - start
        seconds += took
        say(f"  {step}: {took:.1f} s, {peaks[-1]:.0f} MB")
    return Figure("Stillhouse", seconds, max(peaks))


def _peer(bench: Bench, folder: Path) -> Figure:
    variables = environment(bench)
    variables["PATH"] = f"{FAIRSEQ.python(bench).parent}:{variables['PATH']}"
    script = PEER_COMMANDS.format(merges=MERGES, threads=bench.threads)
    start = time.perf_counter()
    subprocess.run(["sh", "-c", script], cwd=folder, env=variables, check=True, capture_output=True)
    return Figure("sacremoses, subword-nmt, fairseq-preprocess", time.perf_counter() - start)


def _training_megabytes(bench: Bench, corpus: Corpus) -> float:
    for side in 0, 1:  # the loop wants a dev set, which this short training never reaches
        Sequences.of([Sequences.load(corpus.ids("train", side))[0]]).save(corpus.ids("dev", side))
    job = replace(our_job(corpus), warm_updates=bench.size(200, 1))
    return race(bench, [our_training(job)], laps=1)[0].megabytes
