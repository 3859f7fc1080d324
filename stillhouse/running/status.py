"""Where an experiment stands, read from its output folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean
from typing import BinaryIO

from stillhouse.errors import UserError
from stillhouse.files import read_json, write_if_changed
from stillhouse.plan.plan import DONE, Plan
from stillhouse.plan.steps import Step
from stillhouse.report.progress import Running
from stillhouse.running.locks import lock


def announce(plan: Plan, step: Step, running: Running) -> None:
    """A job's progress, for the run's progress line and for `stillhouse status`."""
    with suppress(OSError):  # a full disk is for the job's own work to report
        write_if_changed(plan.work / "running" / step.key, json.dumps(vars(running)))


@contextmanager
def announced(plan: Plan, step: Step) -> Iterator[None]:
    announce(plan, step, Running(step.kind(), step.label))
    try:
        yield
    finally:
        (plan.work / "running" / step.key).unlink(missing_ok=True)


def running_jobs(plan: Plan) -> dict[str, Running]:
    found = {}
    for path in sorted(plan.work.glob("running/[!.]*")):
        if is_held(plan.work / "locks" / path.name):  # or the job was killed
            with suppress(FileNotFoundError):
                found[path.name] = Running(**read_json(path))
    return found


def is_held(path: Path) -> bool:
    try:
        if path.exists():
            lock(path, wait=False).close()
    except BlockingIOError:
        return True
    return False


def lock_output(plan: Plan) -> BinaryIO:
    """Unlike Snakemake's own lock, this one ends with its process."""
    try:
        return lock(plan.work / "locks" / "run", wait=False)
    except BlockingIOError:
        raise UserError(
            f"another run is working in {plan.output}. Wait for it, or stop it."
        ) from None


def training_seconds_left(plan: Plan, running: dict[str, Running]) -> float | None:
    """Trainings that have not begun are taken to last as long as the others."""
    lengths, waiting = [], 0
    for step in (step for step in plan.steps.values() if step.kind() == "train"):
        if job := running.get(step.key):
            lengths += [job.seconds + job.seconds_left] if job.seconds_left else []
        elif (plan.folder(step) / DONE).exists():
            with suppress(FileNotFoundError):
                lengths.append(read_json(plan.folder(step) / "history.json")["seconds"])
        else:
            waiting += 1
    left = [job.seconds_left for job in running.values() if job.seconds_left]
    if not lengths or not (waiting or left):
        return None
    return max([*left, (sum(left) + waiting * fmean(lengths)) / max(len(left), 1)])
