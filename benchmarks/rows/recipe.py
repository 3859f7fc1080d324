"""The recipe that `stillhouse init` writes: its time, and its student against its teacher."""

import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench
from benchmarks.corpora import alt, multi30k
from benchmarks.figures import search_laps
from benchmarks.jobs import BEAM, Corpus, SearchJob
from benchmarks.race import Contender, environment, races
from benchmarks.results import Comparison, Figure
from stillhouse.backends.stored_search import read_search
from stillhouse.corpora.cleaning import sample
from stillhouse.corpora.pair_files import stored_pairs, write_pairs
from stillhouse.evaluation.scoring import corpus_bleu
from stillhouse.files import read_lines


def captions(bench: Bench) -> Iterator[Comparison]:
    corpus = replace(multi30k(bench), languages=("en", "de"))
    return _recipe(bench, "Multi30k", corpus, bench.size(8000, 200))


def news(bench: Bench) -> Iterator[Comparison]:
    return _recipe(bench, "ALT", alt(bench), 200 if bench.quick else None)


def _recipe(bench: Bench, name: str, corpus: Corpus, most: int | None) -> Iterator[Comparison]:
    with TemporaryDirectory(dir=bench.work) as folder:
        seconds = _run(bench, corpus, most, Path(folder))
        yield Comparison(f"The recipe, {name}", "s", Figure("", seconds))
        yield from _student(bench, name, corpus, Path(folder))


def _student(bench: Bench, name: str, corpus: Corpus, folder: Path) -> Iterator[Comparison]:
    laps = search_laps(corpus, "dev", subwords=False)
    teacher, student = (
        SearchJob(folder / "results" / "exports" / system / "seed1", laps)
        for system in ("teacher", "student")
    )
    jobs = {
        f"teacher, beam {BEAM}": teacher,
        f"Student, beam {BEAM}": student,
        "Student, its own beam": replace(student, beam=read_search(student.model).beam),
    }
    contenders = [Contender(each, "stillhouse_translate", job) for each, job in jobs.items()]
    references = list(read_lines(corpus.text("dev", 1)))
    other, *ours = (
        Figure(
            run.name,
            run.rate,
            run.megabytes,
            corpus_bleu(run.laps[0].lines, references, corpus.languages[1]),
        )
        for run in races(bench, contenders, laps=1)
    )
    for figure in ours:
        yield Comparison(f"{figure.name}, {name}", "sentences/s", figure, other)


def _run(bench: Bench, corpus: Corpus, most: int | None, out: Path) -> float:
    """Gives the workflow's time in seconds."""

    def stillhouse(*arguments: str | Path) -> None:
        command = [sys.executable, "-m", "stillhouse", *arguments]
        subprocess.run(command, cwd=out, env=environment(bench), stdout=sys.stderr, check=True)

    pairs = list(stored_pairs(corpus.folder, "train", corpus.languages))
    write_pairs(sample(pairs, len(pairs), most), out, "train", corpus.languages)
    sets = "--dev", corpus.folder / "dev", "--test", corpus.folder / "test"
    stillhouse("init", "train", "--languages", *corpus.languages, *sets)
    shorter = ["--config", "defaults={training: {updates: 5}}"] if bench.quick else []
    start = time.perf_counter()
    stillhouse("run", "my.yaml", "--cores", str(bench.threads), *shorter)
    return time.perf_counter() - start
