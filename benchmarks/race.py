"""Runs contenders in turn, lap by lap, so that a change in the machine's speed hits them all."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench, say
from benchmarks.jobs import Lap
from stillhouse.errors import UserError

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Contender:
    name: str
    worker: str  # a module of `benchmarks.workers`
    job: object
    python: Path = Path(sys.executable)


@dataclass(frozen=True)
class Run:
    name: str
    laps: list[Lap]

    @property
    def seconds(self) -> float:
        return sum(lap.seconds for lap in self.laps)

    @property
    def rate(self) -> float:
        return sum(lap.amount for lap in self.laps) / self.seconds

    @property
    def megabytes(self) -> float:
        return max(lap.megabytes for lap in self.laps)


def race(
    bench: Bench, contenders: Sequence[Contender], laps: int, warm_together: bool = False
) -> list[Run]:
    """Loading and a first lap are not timed."""
    with ExitStack() as stack:
        workers = [stack.enter_context(_started(bench, each)) for each in contenders]
        for worker in workers:
            worker.wait()
        for group in [workers] if warm_together else [[worker] for worker in workers]:
            for worker in group:
                worker.connection.send(True)
            for worker in group:
                worker.wait()
        rounds = [[worker.lap() for worker in workers] for _ in range(laps)]
    runs = [Run(each.name, [one[i] for one in rounds]) for i, each in enumerate(contenders)]
    for run in runs:
        rates = [lap.amount / lap.seconds for lap in run.laps]
        spread = f"laps from {min(rates):,.0f} to {max(rates):,.0f}"
        say(f"  {run.name}: {run.rate:,.1f} a second ({spread}), {run.megabytes:.0f} MB")
    return runs


def races(bench: Bench, contenders: Sequence[Contender], laps: int) -> list[Run]:
    """For short laps: several races, in new processes, whose caches of words are empty."""
    rounds = [race(bench, contenders, laps) for _ in range(bench.size(3, 1))]
    return [
        Run(same[0].name, [lap for run in same for lap in run.laps])
        for same in zip(*rounds, strict=True)
    ]


def alone(bench: Bench, contender: Contender) -> Run:
    """One lap, with no warm-up. Loading is not timed."""
    with _started(bench, contender) as worker:
        worker.wait()
        return Run(contender.name, [worker.lap()])


def environment(bench: Bench) -> dict[str, str]:
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    variables = {**os.environ, "OMP_NUM_THREADS": str(bench.threads), "PYTHONPATH": path}
    variables.pop("GOMP_SPINCOUNT", None)  # importing Stillhouse set it; peers keep their own
    return variables


@dataclass(frozen=True)
class _Worker:
    name: str
    connection: Connection
    log: Path

    def lap(self) -> Lap:
        self.connection.send(True)
        return self.wait()

    def wait(self) -> Lap:
        try:
            return self.connection.recv()
        except (EOFError, ConnectionError):
            raise self.failure() from None

    def failure(self) -> UserError:
        return UserError(f"{self.name} stopped. Its log ends:\n{self.log.read_text()[-3000:]}")


@contextmanager
def _started(bench: Bench, contender: Contender) -> Iterator[_Worker]:
    ours, theirs = Pipe()
    module = f"benchmarks.workers.{contender.worker}"
    with (
        TemporaryDirectory(dir=bench.work) as scratch,
        (log := Path(scratch, "log")).open("w") as output,
        subprocess.Popen(
            [contender.python, "-m", module, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            cwd=scratch,
            env=environment(bench),
            stdout=output,
            stderr=output,
        ) as process,
    ):
        theirs.close()
        worker = _Worker(contender.name, ours, log)
        try:
            ours.send(contender.job)
            yield worker
            ours.send(False)
        except BaseException:
            process.kill()
            raise
        if process.wait():
            raise worker.failure()
