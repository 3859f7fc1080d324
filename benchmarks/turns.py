"""A worker's side of a race: it computes only in its turn, and reports each lap."""

import re
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from benchmarks.jobs import Lap, SearchJob, TrainJob


class Turns:
    def __init__(self) -> None:
        self._connection = Connection(int(sys.argv[1]))
        self.job: Any = self._connection.recv()
        self._start = time.perf_counter()

    def begin(self) -> None:
        """Says that loading is over, and waits for the first turn."""
        self.end_lap(0)

    def seconds(self) -> float:
        return time.perf_counter() - self._start

    def end_lap(self, amount: float, lines: list[str] | None = None) -> bool:
        """Waits for the next turn. False if there is none."""
        self._connection.send(Lap(self.seconds(), amount, peak_megabytes(), lines or []))
        again = self._connection.recv()
        self._start = time.perf_counter()
        return again

    def translate(self, translate: Callable[[list[str]], list[str]]) -> None:
        job: SearchJob = self.job
        self.begin()
        for lines in job.laps:
            self.end_lap(len(lines), translate(lines))


class TrainingLaps:
    """Cuts a toolkit's own training loop into laps: a warm-up, then equal times."""

    def __init__(self, turns: Turns, synchronise: Callable[[], object] = lambda: None) -> None:
        self.turns, self.synchronise = turns, synchronise
        self.job: TrainJob = turns.job
        self.updates, self.tokens, self.warm = 0, 0.0, False
        self.racing = self.job.warm_updates > 0

    def count(self, tokens: float, updates: int = 1) -> None:
        self.updates += updates
        self.tokens += tokens
        if self.racing and self._lap_is_over():
            self.synchronise()
            self.racing = self.turns.end_lap(self.tokens)
            self.tokens, self.warm = 0, True
            if not self.racing and self.job.out is None:
                sys.exit()

    def finish(self) -> None:
        if self.job.warm_updates == 0:
            self.turns.end_lap(self.tokens)

    def _lap_is_over(self) -> bool:
        if self.warm:
            return self.turns.seconds() >= self.job.lap_seconds
        return self.updates >= self.job.warm_updates


def peak_megabytes() -> float:
    # `getrusage` would count the memory of the process that started this one.
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024
