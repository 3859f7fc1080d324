"""What a job does around its workflow script: arguments, log, lock, device, publishing."""

import argparse
import atexit
import gc
import logging
import os
import runpy
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock, Timeout

from stillhouse.corpora.lines import Pair
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.errors import UserError
from stillhouse.files import staged_folder, write_json
from stillhouse.plan.metadata import checksum
from stillhouse.plan.outputs import outputs_of
from stillhouse.plan.plan import DONE, RECORD, Plan
from stillhouse.plan.steps import Clean, Read, Step
from stillhouse.running import gpus
from stillhouse.running.installed import WORKFLOW
from stillhouse.running.snapshot import Snapshot

log = logging.getLogger("stillhouse")
S = TypeVar("S", bound=Step)


@dataclass(frozen=True)
class Job(Generic[S]):
    plan: Plan
    step: S
    out: Path  # empty; it becomes the step's folder if the job succeeds
    threads: int
    gpus: int
    log: Path

    @property
    def device(self) -> str:
        return "cuda" if self.gpus else "cpu"

    @property
    def state(self) -> Path:
        """A folder that outlives an interrupted job, until its step is finished."""
        return self.plan.work / "resume" / self.step.key

    def folder(self, step: Step) -> Path:
        return self.plan.folder(step)

    def pairs(self, step: Read | Clean, split: str = "train") -> Iterator[Pair]:
        return stored_pairs(self.folder(step), split, step.languages)

    def held_out(self, step: Clean) -> Iterator[str]:
        for corpus, split in product(step.held_out, ("dev", "test")):
            yield from chain.from_iterable(self.pairs(corpus, split))


def main() -> None:
    """Runs the script of a step, named by its key, or of an output, named by its path."""
    arguments = _start()
    snapshot = Snapshot.load(arguments.snapshot)
    plan, name = snapshot.plan(), arguments.name
    if name in plan.steps:
        _run_step(snapshot, plan, plan.steps[name], arguments)
    else:
        with logged(name, arguments.log):
            _script(outputs_of(plan)[name].script)(plan, name)


def _script(name: str) -> Callable[..., None]:
    """Loaded only when there is work to do, and once the job has its GPU."""
    return runpy.run_path(str(WORKFLOW / "workflow_scripts" / f"{name}.py"))[name]


def _run_step(snapshot: Snapshot, plan: Plan, step: Step, arguments: argparse.Namespace) -> None:
    folder = plan.folder(step)
    with logged(f"{step.kind()} {step.label}", arguments.log), _only_job(plan, step):
        # Snakemake deletes only the marker. So a step that finished while its run was being killed
        # is kept, and is not done again.
        if snapshot.forced and (folder / RECORD).exists():
            _discard(plan, step)
        if not (folder / RECORD).exists():
            shutil.rmtree(folder, ignore_errors=True)
            with _devices(snapshot, plan, arguments.gpus), staged_folder(folder) as out:
                job = Job(plan, step, out, arguments.threads, arguments.gpus, arguments.log)
                _script(step.kind())(job)
                _check_unchanged(step)
                write_json(out / RECORD, {"label": step.label, **step.definition})
        shutil.rmtree(plan.work / "resume" / step.key, ignore_errors=True)
        (folder / DONE).touch()


@contextmanager
def logged(label: str, path: Path) -> Iterator[None]:
    """Shows progress and keeps it in the log. A known failure ends without a traceback."""
    for handler, start in (
        (logging.StreamHandler(), ""),
        (logging.FileHandler(path), "%(asctime)s "),
    ):
        handler.setFormatter(logging.Formatter(f"{start}[{label.replace('%', '%%')}] %(message)s"))
        log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.raiseExceptions = False  # on a full disk the log fails too
    try:
        yield
    except (UserError, OSError) as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception:
        log.exception("failed")
        sys.exit(1)


def _start() -> argparse.Namespace:
    """Sets the process up, and gives its arguments."""
    # A third of a short job would go on searching torch's modules for garbage, as they load and
    # again at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    parser = argparse.ArgumentParser()
    parser.add_argument("snapshot", type=Path)
    parser.add_argument("name")
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--gpus", type=int, default=0)
    return parser.parse_args()


def _only_job(plan: Plan, step: Step) -> AbstractContextManager[object]:
    """A job can outlive the run that started it, so the next run's job waits for it."""
    lock = FileLock(plan.work / "locks" / step.key)
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        log.info("waiting for an earlier job that is still working on this step")
        return lock.acquire()


@contextmanager
def _devices(snapshot: Snapshot, plan: Plan, count: int) -> Iterator[None]:
    with ExitStack() as stack:
        if count and snapshot.gpus is not None:
            place = gpus.claimed(snapshot.gpus, count, plan.config.compute.jobs_per_gpu)
            os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(stack.enter_context(place))
        if count:
            log.info("on GPU %s", os.environ.get("CUDA_VISIBLE_DEVICES", "0"))
            gpus.check_cuda(count)
        yield


def _discard(plan: Plan, step: Step) -> None:
    """Removes a step and all that was made from it, so that old scores never meet new weights."""
    stale = {each.key: each for each in plan.from_here_on(step)}
    for output in outputs_of(plan).values():
        if any(each.key in stale for each in output.steps):
            if output.name in plan.published:
                shutil.rmtree(plan.output / output.name, ignore_errors=True)
            else:
                (plan.output / output.name).unlink(missing_ok=True)
    for each in reversed(stale.values()):
        shutil.rmtree(plan.folder(each), ignore_errors=True)


def _check_unchanged(step: Step) -> None:
    for file in step.local_files:
        if checksum(file.path) != file.sha256:
            raise UserError(f"{file.path} changed after this run began. Start the run again.")
