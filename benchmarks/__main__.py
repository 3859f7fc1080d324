"""Runs Stillhouse and its peers in turn, and prints a Markdown table of speeds and ratios."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.bench import Bench, say
from benchmarks.race import ROOT, environment
from benchmarks.results import Comparison, Result, table
from benchmarks.rows import (
    deployment,
    fine_tuning,
    gpu,
    learning,
    preparation,
    quality,
    recipe,
    search,
    training,
)
from stillhouse.errors import UserError

Row = Callable[[Bench], Iterator[Comparison]]
USUAL_ROWS: dict[str, Row] = {
    "train-tiny": training.train_tiny,
    "train-iwslt": training.train_iwslt,
    "permutation": training.permutation,
    "time-to-bleu": quality.time_to_bleu,
    "learning": learning.against_fairseq,
    "fine-tune": fine_tuning.rate,
    "fine-tune-to-bleu": fine_tuning.time_to_bleu,
    "beam": search.beam,
    "ensemble": search.ensemble,
    "export": deployment.exported,
    "preparation": preparation.preparation,
    "train-float32": training.train_float32,
    "beam-float32": search.beam_float32,
    "first-sentence": deployment.first_sentence,
    "one-at-a-time": deployment.one_at_a_time,
    "train-long": training.train_long,
    "beam-long": search.beam_long,
    "train-wide": training.train_wide,
    "beam-wide": search.beam_wide,
    "many-members": search.many_members,
    "scale": preparation.scale,
}
ON_REQUEST: dict[str, Row] = {"recipe": recipe.captions, "recipe-long": recipe.news, "gpu": gpu.gpu}
ROWS = USUAL_ROWS | ON_REQUEST


def main() -> None:
    options = _parse()
    work = options.work.resolve() / ("quick" if options.quick else "full")
    work.mkdir(parents=True, exist_ok=True)
    peers = (options.peers or options.work / "peers").resolve()
    bench = Bench(work, peers, options.threads, options.quick)
    paths = {name: work / "results" / f"{name}.json" for name in options.rows or USUAL_ROWS}
    if not options.stored:
        for name, path in paths.items():
            say(f"Row {name}")
            _measure(bench, name, path)
    print(table([Result.load(path) for path in paths.values() if path.exists()]))


def _measure(bench: Bench, name: str, path: Path) -> None:
    result = Result(_machine(bench, "cuda" if name == "gpu" else "cpu"), [])
    for comparison in ROWS[name](bench):
        if comparison.other:
            say(f"{comparison.work}: {comparison.ratio:.2f} against {comparison.other.name}")
        result.comparisons.append(comparison)
        result.save(path)


def _machine(bench: Bench, device: str) -> str:
    command = [sys.executable, "-m", "benchmarks.workers.machine", device]
    found = subprocess.run(command, env=environment(bench), capture_output=True, text=True)
    if found.returncode:
        raise UserError(found.stderr.strip())
    return found.stdout.strip() + (", at toy size" if bench.quick else "")


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; unset, all but the last three")
    add("--work", type=Path, default=ROOT / "results/benchmarks", help="for data, models, results")
    add("--peers", type=Path, help="for the peers' environments; unset, WORK/peers")
    add("--threads", type=int, default=2, help="for every toolkit")
    add("--quick", action="store_true", help="a toy size, to see that the rows run")
    add("--stored", action="store_true", help="print the last results, and run nothing")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; the rows are {', '.join(ROWS)}")
    return options


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
