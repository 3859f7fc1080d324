"""The Snakefile's view of an experiment: its plan, and the answers to what the rules ask."""

import json
import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import psutil
from filelock import FileLock, Timeout

from stillhouse.config.load import read_config
from stillhouse.config.merge import merge
from stillhouse.errors import UserError
from stillhouse.files import digest, write_if_changed
from stillhouse.plan.outputs import Output, outputs_of
from stillhouse.plan.plan import DONE, Plan
from stillhouse.plan.steps import Step
from stillhouse.report.console import print_summary
from stillhouse.running import gpus
from stillhouse.running.installed import WORKFLOW
from stillhouse.running.resources import Resources
from stillhouse.running.snakemake import Snakemake
from stillhouse.running.snapshot import STATE, Snapshot

Wildcards = Any


class Experiment:
    latest: ClassVar["Experiment | None"] = None  # for `stillhouse run`, once Snakemake returns

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self.snakemake = snakemake = Snakemake(workflow)
        self.shown, self.stopped, self.is_module = False, False, snakemake.is_module
        with _exit_on_mistake():
            if snakemake.is_main_process or self.is_module:
                raw = config if self.is_module else _command_line_config(snakemake)
                self.snapshot = Snapshot(json.loads(json.dumps(raw, default=str)))
            else:
                self.snapshot = Snapshot.load(snakemake.config_files[0])
            self.plan = self.snapshot.plan()
            self.compute = self.plan.config.compute
            if self.compute.tensorboard and not find_spec("tensorboard"):
                raise UserError("compute.tensorboard: run `pip install tensorboard` first.")
        self.outputs, self.resources = outputs_of(self.plan), Resources(self.plan, self.snapshot)
        if snakemake.is_main_process:
            _put_dates_in_order(self.plan)
            for output in self.outputs.values():
                write_if_changed(self._stamp(output), output.version)
        Experiment.latest = self

    @cached_property
    def snapshot_file(self) -> Path:
        """Made on first use: Snakemake knows its executor only after loading the Snakefile."""
        snakemake, snapshot = self.snakemake, self.snapshot
        if snakemake.is_main_process:
            run = snakemake.options()
            snapshot.forced, snapshot.cores = run.forced, None if run.on_cluster else run.cores
            on_cpu = self.compute.device == "cpu" or run.gpus == 0
            if run.executes and (on_cpu or not run.on_cluster):
                with _exit_on_mistake():
                    snapshot.gpus = gpus.local_pool(self.compute, run.gpus)
                snakemake.limit_gpus(len(snapshot.gpus) * self.compute.jobs_per_gpu)
        path = snapshot.save()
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
        return lambda wildcards: self._markers(self.plan.steps[wildcards.key].inputs_in(field))

    def gpus(self, wildcards: Wildcards) -> int:
        return self.resources.gpus(self.plan.steps[wildcards.key])

    def threads(self, wildcards: Wildcards) -> int:
        assert self.snapshot_file
        return self.resources.threads(self.plan.steps[wildcards.key])

    def command(self, wildcards: Wildcards, output: Any, threads: int, resources: Any) -> str:
        """A job's command. Snakemake reruns no job over a parameter that takes its resources."""
        name = wildcards.get("key") or os.path.relpath(output[0], self.plan.output)
        words = [sys.executable, "-Pm", "stillhouse.running", self.snapshot_file, name]
        words += ["--threads", threads, "--gpus", resources.get("gpu", 0)]
        return "exec " + shlex.join(map(str, words))

    def _markers(self, steps: Iterable[Step]) -> list[str]:
        assert self.snapshot_file  # made now, so that the scheduler starts with its GPUs
        return list({str(self.plan.folder(step) / DONE): None for step in steps})

    # What the rules of named outputs ask.

    def inputs_of(self, pattern: str) -> Callable[[Wildcards], list[str]]:
        """The inputs of the output whose name is `pattern` with the wildcards filled in."""

        def inputs(wildcards: Wildcards) -> list[str]:
            output = self.outputs[pattern.format_map(wildcards)]
            return [str(self._stamp(output)), *self._markers(output.steps)]

        return inputs

    def _stamp(self, output: Output) -> Path:
        """A file that is rewritten when the output should change, even to an earlier result."""
        return STATE / "stamps" / digest(self.path_of(output.name))

    @property
    def targets(self) -> list[str]:
        return [self.path_of(name) for name in self.outputs]

    # Around the run.

    def begin(self) -> None:
        # Unlike Snakemake's own, this lock ends with its process, so it is never stale.
        self.lock = FileLock(self.plan.work / "locks" / "run", timeout=0)
        try:
            self.lock.acquire()
        except Timeout:
            sys.exit(
                f"Error: another run is working in {self.plan.output}. Wait for it, or stop it."
            )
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
        if self.snakemake.options().executes and not self.shown:
            self.shown = True
            print_summary(self.plan, self.snakemake.requested_files())


def _command_line_config(snakemake: Snakemake) -> dict[str, Any]:
    # Read again, because Snakemake reads YAML 1.1 and lets a repeated key replace the first.
    raw: dict[str, Any] = {}
    for path in snakemake.config_files or [WORKFLOW / "config.yaml"]:
        raw = merge(raw, read_config(path))
    return merge(raw, snakemake.config_overrides)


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
    except UserError as error:
        sys.exit(f"Error: {error}")
