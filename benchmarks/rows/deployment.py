"""Raw text to raw text with beam 5, against a plain script around CTranslate2."""

import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench
from benchmarks.corpora import multi30k
from benchmarks.figures import search_laps, search_speed
from benchmarks.jobs import SearchJob
from benchmarks.models import export, multi30k_model
from benchmarks.race import Contender, environment, race, races
from benchmarks.results import Comparison, Figure

SCRIPT = "CTranslate2 script"
SCRIPT_BATCH_SIZE = 8


def exported(bench: Bench) -> Iterator[Comparison]:
    corpus = multi30k(bench)
    job = SearchJob(export(bench, False), search_laps(corpus, "test", "dev", subwords=False))
    contenders = [
        _ours(job),
        _ours(replace(job, model=export(bench, True))),
        _script(replace(job, batch_size=SCRIPT_BATCH_SIZE, workers=bench.threads)),
    ]
    runs = races(bench, contenders, laps=2)
    plain, listed, script = (search_speed(corpus, run, subwords=False) for run in runs)
    yield Comparison("int8 export", "sentences/s", plain, script)
    yield Comparison("int8 export with a shortlist", "sentences/s", listed, script)


def one_at_a_time(bench: Bench) -> Iterator[Comparison]:
    laps = search_laps(multi30k(bench), "test", "dev", most=60, subwords=False)
    job, models = SearchJob(export(bench, False), laps, batch_size=1), _models(bench)
    contenders = [_ours(replace(job, model=model)) for model in models.values()]
    scripts = [_script(replace(job, workers=workers)) for workers in (1, bench.threads)]
    runs = race(bench, contenders + scripts, laps=2)
    *ours, first, second = (Figure(run.name, 1000 / run.rate, run.megabytes) for run in runs)
    script = min(first, second, key=lambda figure: figure.value)
    for name, figure in zip(models, ours, strict=True):
        yield Comparison(f"One sentence at a time from Python, {name}", "ms", figure, script)


def first_sentence(bench: Bench) -> Iterator[Comparison]:
    """Whole commands, so Python's start, imports and loading all count."""
    _, [line] = search_laps(multi30k(bench), "test", most=1, subwords=False)
    models = _models(bench)
    commands = [["stillhouse", "translate", str(model)] for model in models.values()]
    commands.append(["benchmarks.workers.ctranslate2_translate", str(export(bench, False))])
    rounds = [[_seconds(bench, each, line) for each in commands] for _ in range(bench.size(5, 1))]
    *ours, script = map(median, zip(*rounds, strict=True))
    for name, seconds in zip(models, ours, strict=True):
        work = f"First sentence from `stillhouse translate`, {name}"
        yield Comparison(work, "s", Figure(name, seconds), Figure(SCRIPT, script))


def _models(bench: Bench) -> dict[str, Path]:
    return {"model folder": multi30k_model(bench), "int8 export": export(bench, False)}


def _seconds(bench: Bench, module_and_arguments: list[str], line: str) -> float:
    command, start = [sys.executable, "-m", *module_and_arguments], time.perf_counter()
    text = f"{line}\n".encode()
    subprocess.run(command, input=text, env=environment(bench), capture_output=True, check=True)
    return time.perf_counter() - start


def _ours(job: SearchJob) -> Contender:
    return Contender(f"Stillhouse, {job.model.name}", "stillhouse_translate", job)


def _script(job: SearchJob) -> Contender:
    return Contender(SCRIPT, "ctranslate2_translate", job)
