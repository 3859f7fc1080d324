"""`stillhouse serve` under many clients, beside one `Translator.translate` of the same lines.

python -m benchmarks.serving EXPORT SOURCES, with the `serve` extra and libretranslatepy.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

import psutil
from libretranslatepy import LibreTranslateAPI

from stillhouse import Translator
from stillhouse.files import read_lines


@contextmanager
def serving(model: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "stillhouse", "serve", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            line = server.stderr.readline()
            if not (address := re.search(r"http://\S+", line)):
                sys.exit(line + server.stderr.read())
            yield address[0], psutil.Process(server.pid)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export")
    parser.add_argument("sources", type=Path, help="a sentence on each line")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    lines, translator = list(read_lines(options.sources)), Translator.load(options.export)
    with serving(options.export) as (address, server), ThreadPoolExecutor(options.clients) as pool:
        client = LibreTranslateAPI(address)

        def ask(line: str) -> str:
            return client.translate(line, *translator.languages)

        ways: dict[str, Callable[[list[str]], list[str]]] = {
            "batch": translator.translate,
            "server": lambda lines: list(pool.map(ask, lines)),
        }
        for way in ways.values():
            way(lines[:100])
        found, clocks = {}, {name: [] for name in ways}  # type: ignore[var-annotated]
        for _ in range(options.rounds):
            for name, way in ways.items():
                before = perf_counter(), process_time(), sum(server.cpu_times()[:2])
                found[name] = way(lines)
                after = perf_counter(), process_time(), sum(server.cpu_times()[:2])
                clocks[name].append([b - a for a, b in zip(before, after, strict=True)])
    speeds = {}
    for name, rounds in clocks.items():
        wall, caller, served = (median(each) / len(lines) for each in zip(*rounds, strict=True))
        speeds[name] = 1 / wall
        cpu = f"{1e3 * caller:.2f} in the caller, {1e3 * served:.2f} in the server"
        print(f"{name}: {speeds[name]:.0f} lines/s; CPU ms a line: {cpu}")
    same = sum(a == b for a, b in zip(*found.values(), strict=True))
    print(f"server / batch: {speeds['server'] / speeds['batch']:.0%}")
    print(f"equal translations: {same} of {len(lines)}")


if __name__ == "__main__":
    main()
