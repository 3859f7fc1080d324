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
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path

from stillhouse.backends.protocol import Options
from stillhouse.corpora.fingerprints import find_seen, read_fingerprints
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.errors import UserError, error_message
from stillhouse.files import digest, staged_folder
from stillhouse.plan.metadata import checksum
from stillhouse.plan.plan import DONE, Plan
from stillhouse.plan.steps import Clean, Read, Step, Train, Translate
from stillhouse.running import gpus
from stillhouse.running.installed import WORKFLOW
from stillhouse.running.locks import lock
from stillhouse.running.migration import interrupted_training
from stillhouse.running.output_folder import OutputFolder
from stillhouse.running.plan_index import part_of_plan
from stillhouse.running.snapshot import Snapshot, index_beside
from stillhouse.running.status import announced
from stillhouse.running.store import Store, own_files, software

log = logging.getLogger("stillhouse")


@dataclass(frozen=True)
class Job[S: Step]:
    plan: Plan
    step: S
    out: Path  # empty; it becomes the step's folder if the job succeeds
    threads: int
    gpus: int
    log: Path
    state: Path  # outlives an interrupted job, until its step is finished
    quiet: bool = False  # the run shows its progress, so the job need not

    @property
    def device(self) -> str:
        return "cuda" if self.gpus else "cpu"

    def folder(self, step: Step) -> Path:
        return self.plan.folder(step)

    def pairs(self, step: Read | Clean, split: str = "train") -> Iterator[Pair]:
        return stored_pairs(self.folder(step), split, step.languages)

    def options(self, step: Translate) -> Options:
        search, choice = self.plan.search(step), (step.languages, step.domain, True)
        return Options(search, step.variations, *choice, self.device, self.threads)

    def dev_pairs(self, step: Train) -> list[Pair]:
        """Without what an imported parent learned, or no checkpoint could ever beat that parent."""
        parent = step.parent
        while isinstance(parent, Train):
            parent = parent.parent
        pairs = list(self.pairs(step.dev, "dev"))
        if not parent or self.plan.keeps_procedure(step.dev):
            return pairs
        seen = set(find_seen(pairs, read_fingerprints([self.folder(parent)]), "dev"))
        return [pair for number, pair in enumerate(pairs) if number not in seen]

    def held_out(self, step: Clean) -> Iterator[str]:
        for corpus, split in product(step.held_out, ("dev", "test")):
            yield from chain.from_iterable(self.pairs(corpus, split))


def main() -> None:
    """Runs the script of a step, named by its key, or of an output, named by its path."""
    arguments = _start()
    snapshot, name = Snapshot.load(arguments.snapshot), arguments.name
    plan = part_of_plan(index_beside(arguments.snapshot), name) or snapshot.plan()
    if name.isalnum():
        step = plan.steps[name]
        with logged(f"{step.kind()} {step.label}", arguments.log), _only_job(plan, step.key):
            _run_step(snapshot, plan, step, arguments)
    else:
        with logged(name, arguments.log), _only_job(plan, digest(name)):
            _run_output(plan, name)


def _script(name: str) -> Callable[..., None]:
    """Loaded only when there is work to do, and once the job has its GPU."""
    return runpy.run_path(str(WORKFLOW / "workflow_scripts" / f"{name}.py"))[name]


def _run_step(snapshot: Snapshot, plan: Plan, step: Step, arguments: argparse.Namespace) -> None:
    # Snakemake deletes only the marker. So a step that finished while its run was being killed is
    # kept, and is not done again.
    store, folder, forced = Store(plan), plan.folder(step), step.key in snapshot.forced
    if forced or not store.is_finished(step):
        blank = store.blank_record(step)
        name = interrupted_training(store, step) or blank.identity or step.key
        store.set_aside(step)
        with _only_job(plan, f"same-{name}"), announced(plan, step), staged_folder(folder) as out:
            if not forced and (record := store.reuse(blank, out)):
                log.debug("reused an earlier result with the same inputs and settings")
            else:
                state, share = plan.work / "resume" / name, (arguments.threads, arguments.gpus)
                with _devices(snapshot, plan, arguments.gpus):
                    job = Job(plan, step, out, *share, arguments.log, state, snapshot.quiet)
                    _script(step.kind())(job)
                _check_unchanged(step)
                record = replace(blank, checksums=own_files(out), software=software())
            record.save(out)
            store.index(step.reference, record)
    else:
        name = getattr(store.record(step.reference), "identity", None) or step.key
    shutil.rmtree(plan.work / "resume" / name, ignore_errors=True)
    (folder / DONE).touch()


def _run_output(plan: Plan, name: str) -> None:
    folder, staging = OutputFolder(Store(plan)), plan.work / "publish" / f".{digest(name)}.partial"
    shutil.rmtree(staging, ignore_errors=True)
    (staging / name).parent.mkdir(parents=True)
    try:
        _script(folder.outputs[name].script)(plan, name, staging)
        folder.install(folder.outputs[name], staging)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def logged(label: str, path: Path) -> Iterator[None]:
    """Shows progress and keeps it in the log. A known failure ends without a traceback."""
    # On a terminal, a message first wipes the run's progress line.
    console, wipe = logging.StreamHandler(), "\r\x1b[K" * sys.stderr.isatty()
    console.setLevel(logging.INFO)
    for handler, start in ((console, wipe), (logging.FileHandler(path), "%(asctime)s ")):
        handler.setFormatter(logging.Formatter(f"{start}[{label.replace('%', '%%')}] %(message)s"))
        log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    log.propagate = False
    logging.raiseExceptions = False  # on a full disk the log fails too
    try:
        yield
    except (UserError, OSError) as error:
        log.error("%s", error_message(error))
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


def _only_job(plan: Plan, name: str) -> AbstractContextManager[object]:
    """A job can outlive the run that started it, so the next run's job waits for it."""
    try:
        return lock(plan.work / "locks" / name, wait=False)
    except BlockingIOError:
        log.info("waiting for another job that is doing the same work")
        return lock(plan.work / "locks" / name)


@contextmanager
def _devices(snapshot: Snapshot, plan: Plan, count: int) -> Iterator[None]:
    with ExitStack() as stack:
        if count and snapshot.gpus:
            place = gpus.claimed(snapshot.gpus, count, plan.config.compute.jobs_per_gpu)
            os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(stack.enter_context(place))
        if count:
            log.info("on GPU %s", os.environ.get("CUDA_VISIBLE_DEVICES", "0"))
            gpus.check_cuda(count)
        yield


def _check_unchanged(step: Step) -> None:
    for file in step.local_files:
        if checksum(file.path) != file.sha256:
            raise UserError(f"{file.path} changed after this run began. Start the run again.")
