"""Where an experiment stands, read from its output folder."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean
from typing import BinaryIO

from stillhouse.errors import UserError
from stillhouse.files import read_json, write_if_changed
from stillhouse.plan.plan import DONE, Plan
from stillhouse.plan.steps import Step, Train
from stillhouse.report.progress import Running, TimeLeft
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


def training_time_left(plan: Plan, running: dict[str, Running]) -> TimeLeft | None:
    """A training that has not begun is taken to last as long as the others of its size."""
    lengths: defaultdict[object, list[float]] = defaultdict(list)
    waiting = []
    for step in (step for step in plan.steps.values() if isinstance(step, Train)):
        if (job := running.get(step.key)) and job.seconds_left:
            lengths[_size(step)].append(job.seconds + job.seconds_left)
        elif (plan.folder(step) / DONE).exists():
            with suppress(FileNotFoundError):
                seconds = read_json(plan.folder(step) / "history.json")["seconds"]
                lengths[_size(step)].append(seconds)
        else:
            waiting.append(_size(step))
    left = [job.seconds_left for job in running.values() if job.seconds_left]
    means = {size: fmean(seconds) for size, seconds in lengths.items()}
    expected = [means[size] for size in waiting if size in means]
    if not (left or expected):
        return None
    seconds = max([*left, sum(left + expected) / max(len(left), 1)])
    return TimeLeft(seconds, is_complete=len(expected) == len(waiting))


def _size(step: Train) -> object:
    settings, corpora = step.training, tuple(part.corpus.key for part in step.mix)
    length = settings.updates, settings.epochs, settings.length, settings.passes
    model = step.architecture or step.parent  # a pretrained model has its parent's size
    return model, corpora, length, bool(step.parent)
