"""The Snakefile's view of an experiment: its plan, and the answers to what the rules ask."""

import atexit
import json
import os
import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import psutil

from stillhouse.config.load import read_config
from stillhouse.config.merge import merge
from stillhouse.errors import UserError, error_message
from stillhouse.files import write_if_changed
from stillhouse.plan.plan import DONE, Plan
from stillhouse.plan.steps import Step
from stillhouse.report.console import print_moved, print_summary, print_upgrade
from stillhouse.running import gpus
from stillhouse.running.cleanup import remove, unneeded
from stillhouse.running.installed import WORKFLOW
from stillhouse.running.logs import link_logs
from stillhouse.running.output_folder import OUTDATED, OutputFolder
from stillhouse.running.plan_index import part_of_plan, write_index
from stillhouse.running.resources import Resources
from stillhouse.running.snakemake import Snakemake
from stillhouse.running.snapshot import STATE, Snapshot, index_beside
from stillhouse.running.status import lock_output
from stillhouse.running.store import Store

Wildcards = Any


class Experiment:
    # Between `stillhouse run` and the Snakefile, which Snakemake loads in the same process.
    latest: ClassVar["Experiment | None"] = None
    config_file: ClassVar[Path | None] = None
    quiet: ClassVar[bool] = False

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.snakemake = snakemake = Snakemake(workflow)
        self.shown, self.stopped, self.is_module = False, False, snakemake.is_module
        self.stale: set[str] = set()  # steps' keys and outputs' names
        with _exit_on_mistake():
            if snakemake.is_main_process or self.is_module:
                raw = config if self.is_module else _command_line_config(snakemake)
                self.snapshot = Snapshot(json.loads(json.dumps(raw, default=str)), quiet=self.quiet)
                self.plan = self.snapshot.plan()
            else:
                self.snapshot = Snapshot.load(given := snakemake.config_files[0])
                self.plan = part_of_plan(index_beside(given)) or self.snapshot.plan()
            self.compute = self.plan.config.compute
            if self.compute.tensorboard and not find_spec("tensorboard"):
                raise UserError("compute.tensorboard: run `pip install tensorboard` first.")
            self.folder = OutputFolder(Store(self.plan))
            self.outputs, self.resources = self.folder.outputs, Resources(self.plan, self.snapshot)
            if snakemake.is_main_process:
                self._inspect_folder()
        Experiment.latest = self

    def _inspect_folder(self) -> None:
        folder, store, steps = self.folder, self.folder.store, self.plan.steps.values()
        given = [] if self.is_module else self.snakemake.config_files or [WORKFLOW / "config.yaml"]
        self.owner = self.config_file or Path(given[-1] if given else self.snakemake.snakefile)
        folder.check(self.owner)
        print_upgrade(folder.upgraded_kinds(), sum(map(store.defaults_changed, steps)))
        self.stale = {step.key for step in steps if store.is_stale(step)}
        self.stale |= {name for name, each in self.outputs.items() if not folder.is_current(each)}
        for step in steps:
            if store.record(step.reference) and not store.is_whole(step):
                with suppress(OSError):  # it is then made again if something needs it
                    (self.plan.folder(step) / DONE).unlink()
        _put_dates_in_order(self.plan)
        named = [name for each in self.outputs.values() for name in (each.name, *each.other_files)]
        self.snakemake.never_delete(set(map(self.path_of, named)), self._delete_all)

    @cached_property
    def snapshot_file(self) -> Path:
        """Made on first use: Snakemake knows its executor only after loading the Snakefile."""
        snakemake, snapshot = self.snakemake, self.snapshot
        if snakemake.is_main_process:
            run = snakemake.options()
            snapshot.cores = None if run.on_cluster else run.cores
            steps = self.plan.steps.items()
            snapshot.forced = [
                k for k, s in steps if run.forces(s.kind(), self.plan.folder(s) / DONE)
            ]
            on_cpu = self.compute.device == "cpu" or run.gpus == 0
            if run.executes and (on_cpu or not run.on_cluster):
                with _exit_on_mistake():
                    snapshot.gpus = gpus.local_pool(self.compute, run.gpus)
                snakemake.limit_gpus(len(snapshot.gpus) * self.compute.jobs_per_gpu)
            if run.executes:
                with _exit_on_mistake():
                    self.lock = None if self.is_module else lock_output(self.plan)
                    self.folder.claim(self.owner)
                link_logs(self.plan)
        with _exit_on_mistake():
            path = snapshot.save()
            if snakemake.is_main_process or self.is_module:
                write_index(self.plan, index_beside(path))
        if not self.is_module:
            snakemake.give_jobs_config(path)
        return path

    # What the rules of steps ask. Their one wildcard is the step's key.

    def path_of(self, *parts: str) -> str:
        return str(self.plan.output.joinpath(*parts))

    def done(self, kind: str) -> str:
        return self.path_of("work", kind, "{key}", DONE)

    def log(self, rule: str, name: str = "{key}") -> str:
        return self.path_of("logs", rule, f"{name}.log")

    def input(self, field: str) -> Callable[[Wildcards], list[str]]:
        """The steps that this field of the job's step names."""

        def inputs(wildcards: Wildcards) -> list[str]:
            step = self.plan.steps[wildcards.key]
            return self._inputs(step.key, step.inputs_in(field))

        return inputs

    def gpus(self, wildcards: Wildcards) -> int:
        return self.resources.gpus(self.plan.steps[wildcards.key])

    def threads(self, wildcards: Wildcards) -> int:
        assert self.snapshot_file
        return self.resources.threads(self.plan.steps[wildcards.key])

    def command(self, wildcards: Wildcards, output: Any, threads: int, resources: Any) -> str:
        """A job's command. Snakemake reruns no job over a parameter that takes its resources."""
        name = wildcards.get("key") or os.path.relpath(output[0], self.plan.output)
        words = [sys.executable, "-Pm", "stillhouse.running", self.snapshot_file, name]
        words += ["--threads", threads]
        if wildcards.get("key"):
            words += ["--gpus", self.resources.gpus_given(self.plan.steps[name], resources)]
        return "exec " + shlex.join(map(str, words))

    def _inputs(self, name: str, steps: Iterable[Step]) -> list[str]:
        assert self.snapshot_file  # made now, so that the scheduler starts with its GPUs
        markers = {str(self.plan.folder(step) / DONE): None for step in steps}
        return [*markers, str(self._stamp)] if name in self.stale else list(markers)

    @cached_property
    def _stamp(self) -> Path:
        """A new file, as an input that makes Snakemake run a job whose output exists."""
        path = STATE / f"stamp-{time.time_ns()}"
        with _exit_on_mistake():
            write_if_changed(path, path.name)
        atexit.register(path.unlink, missing_ok=True)
        return path

    # What the rules of named outputs ask.

    def inputs_of(self, pattern: str) -> Callable[[Wildcards], list[str]]:
        """The inputs of the output whose name is `pattern` with the wildcards filled in."""

        def inputs(wildcards: Wildcards) -> list[str]:
            output = self.outputs[pattern.format_map(wildcards)]
            return self._inputs(output.name, output.steps)

        return inputs

    @property
    def targets(self) -> list[str]:
        return [self.path_of(name) for name in self.outputs]

    # Around the run.

    def begin(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)

    def _stop(self, number: int, frame: object) -> None:
        """Snakemake would let running jobs finish, which can take days. They save and stop."""
        self.stopped = True
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for child in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                child.terminate()
        raise KeyboardInterrupt

    def show_results(self) -> None:
        if not self.snakemake.options().executes or self.shown:
            return
        self.shown, folder = True, OutputFolder(Store(self.plan))
        outdated = folder.outdated()
        for record in outdated:
            folder.retire(record)
        print_summary(self.plan, self.snakemake.requested_files())
        print_moved([record.name for record in outdated], self.plan.output / OUTDATED)

    def _delete_all(self, dry_run: bool) -> None:
        """In place of Snakemake's `--delete-all-output`, which would take whole folders."""
        files, records = unneeded(self.folder.store, everything=True), self.folder.movable()
        count = len(files) + sum(len(record.files) for record in records)
        if not dry_run:
            with _exit_on_mistake():
                self.lock = lock_output(self.plan)
            for record in records:  # what this config cannot make again only moves aside
                self.folder.retire(record, record.inherited or record.name not in self.outputs)
            remove(files, self.plan.output)
        print(f"{'Would delete' if dry_run else 'Deleted'} {count:,} files in {self.plan.output}.")


def _command_line_config(snakemake: Snakemake) -> dict[str, Any]:
    # Read again, because Snakemake reads YAML 1.1 and lets a repeated key replace the first.
    raw: dict[str, Any] = {}
    for path in snakemake.config_files or [WORKFLOW / "config.yaml"]:
        raw = merge(raw, read_config(path))
    return merge(raw, snakemake.config_overrides())


def _put_dates_in_order(plan: Plan) -> None:
    """A key follows its inputs' content, so dates that copying has shuffled must rerun nothing.

    `ancient` would not do: below such an input that is made again, Snakemake plans no jobs at all.
    """
    dates: dict[str, int] = {}
    for key, step in plan.steps.items():
        marker = plan.folder(step) / DONE
        with suppress(OSError):
            own = marker.stat().st_mtime_ns
            dates[key] = max([own, *(dates.get(other.key, 0) for other in step.inputs)])
            if dates[key] > own:
                os.utime(marker, ns=(dates[key], dates[key]))


@contextmanager
def _exit_on_mistake() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(error_message(error))
