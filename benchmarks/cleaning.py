"""Cleaning: what it catches beside OpusFilter, and how its cost grows. Needs STILLHOUSE_MIRROR."""

import argparse
import resource
import subprocess
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import noise
from benchmarks.corpora import DE_EN, VI_EN, mirrored
from benchmarks.rows.preparation import recombined
from stillhouse.corpora.pair_files import write_pairs
from stillhouse.corpora.screening import stored_places

PEER = Path(__file__).with_name("workers") / "opusfilter_clean.py"


def compare(peer: Path | None, align: bool, folder: Path) -> None:
    french = [target for _, target in mirrored("multi30k/train", ("en", "fr"))]
    for name, languages in ("multi30k", DE_EN), ("alt", VI_EN):
        pairs = list(mirrored(f"{name}/train", languages))
        kinds = noise.labels(len(pairs))
        (place := folder / name).mkdir()
        write_pairs(noise.spoiled(pairs, kinds, french), place, "raw", languages)
        seconds, _ = _ours(place, languages)
        kept = [row for row, each in enumerate(stored_places(place / "read")) if not each.fault]
        _report(f"{name}, Stillhouse", kinds, kept, seconds)
        for options in [[], ["align"]][: bool(peer) * (1 + align)]:
            seconds, printed = _timed([peer, PEER, place / "raw", *languages, *options])
            rows, scores = np.array(printed.split(), float).reshape(-1, 2).T
            # The labels choose the peer's limit: the one that costs another 1% of the good pairs.
            good = [kinds[int(row)] == noise.GOOD for row in rows]
            kept = rows[scores <= np.quantile(scores[good], 0.99)].astype(int).tolist()
            _report(f"{name}, OpusFilter{' with eflomal' * len(options)}", kinds, kept, seconds)


def scale(sizes: Sequence[int], folder: Path) -> None:
    real = list(mirrored("tatoeba/de-en", DE_EN))
    for size in sizes:
        (place := folder / str(size)).mkdir()
        write_pairs(recombined(real, size), place, "raw", DE_EN)
        seconds, megabytes = _ours(place, DE_EN)
        print(f"{size:,} generated pairs: {seconds:.1f} CPU s, {megabytes:.0f} MB", flush=True)


def _ours(folder: Path, languages: Sequence[str]) -> tuple[float, float]:
    """Both of the workflow's jobs, with the draw of dev and test sets."""
    worker = [sys.executable, "-m", "benchmarks.workers.prepare"]
    runs = [_timed([*worker, step, folder, *languages]) for step in ("read", "clean")]
    return sum(seconds for seconds, _ in runs), max(float(peak) for _, peak in runs)


def _timed(command: Sequence[object]) -> tuple[float, str]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.check_output(list(map(str, command)), text=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, printed


def _report(name: str, kinds: Sequence[str], kept: Collection[int], seconds: float) -> None:
    totals = Counter(kinds)
    dropped = totals - Counter(kinds[row] for row in kept)
    lost, good = dropped[noise.GOOD], totals[noise.GOOD]
    caught = (dropped.total() - lost) / (len(kinds) - good)
    each = ", ".join(f"{kind} {dropped[kind] / totals[kind]:.0%}" for kind in noise.SHARES)
    print(f"{name}: caught {caught:.1%}, lost {lost / good:.1%}, {seconds:.1f} CPU s ({each})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.cleaning", description=__doc__)
    parser.add_argument("--peer", type=Path, help="the Python of an environment with opusfilter")
    parser.add_argument("--align", action="store_true", help="also its filter that needs eflomal")
    parser.add_argument("--sizes", type=int, nargs="+", help="time these numbers of pairs instead")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if arguments.sizes:
            scale(arguments.sizes, Path(scratch))
        else:
            compare(arguments.peer, arguments.align, Path(scratch))
