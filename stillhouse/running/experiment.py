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
from typing import TYPE_CHECKING, Any, ClassVar

import psutil
from filelock import FileLock, Timeout

from stillhouse.config.load import read_config
from stillhouse.config.merge import merge
from stillhouse.errors import UserError
from stillhouse.files import write_if_changed
from stillhouse.plan.outputs import Output, outputs_of
from stillhouse.plan.plan import DONE, Plan
from stillhouse.plan.steps import Step, digest
from stillhouse.running import gpus
from stillhouse.running.ending import ending
from stillhouse.running.installed import WORKFLOW
from stillhouse.running.shares import Shares
from stillhouse.running.snapshot import STATE, Snapshot

if TYPE_CHECKING:
    from snakemake.io.container import Wildcards
    from snakemake.workflow import Workflow


class Experiment:
    latest: ClassVar["Experiment | None"] = None  # for `stillhouse run`, once Snakemake returns

    def __init__(self, workflow: "Workflow", config: dict[str, Any]) -> None:
        self.workflow, self.shown, self.stopped = workflow, False, False
        self.is_module = not workflow.modifier.is_main_snakefile()
        with _exit_on_mistake():
            if workflow.is_main_process or self.is_module:
                raw = config if self.is_module else _command_line_config(workflow)
                self.snapshot = Snapshot(json.loads(json.dumps(raw, default=str)))
            else:
                self.snapshot = Snapshot.load(workflow.overwrite_configfiles[0])
            self.plan = self.snapshot.plan()
            self.compute = self.plan.config.compute
            if self.compute.tensorboard and not find_spec("tensorboard"):
                raise UserError("compute.tensorboard: run `pip install tensorboard` first.")
        self.outputs, self.shares = outputs_of(self.plan), Shares(self.plan, self.snapshot)
        if workflow.is_main_process:
            _put_dates_in_order(self.plan)
            for output in self.outputs.values():
                write_if_changed(self._stamp(output), output.version)
        Experiment.latest = self

    @cached_property
    def snapshot_file(self) -> Path:
        """Made on first use: Snakemake knows its executor only after loading the Snakefile."""
        workflow = self.workflow
        if workflow.is_main_process:
            forcing = workflow.dag_settings
            self.snapshot.forced = bool(
                forcing.forceall or forcing.forcerun or forcing.forcetargets
            )
            if not (workflow.executor_plugin and workflow.non_local_exec):
                self.snapshot.cores = workflow.resource_settings.cores
            if workflow.executor_plugin and not workflow.dryrun:
                with _exit_on_mistake():
                    self._share_gpus(workflow.non_local_exec)
        path = self.snapshot.save()
        if not self.is_module:
            # A queued job loads the Snakefile again, with these files.
            workflow.config_settings.configfiles = [path]
        return path

    def _share_gpus(self, on_cluster: bool) -> None:
        limit = self.workflow.global_resources.get("gpu")
        asked = limit.value if limit else None
        if self.compute.device == "cpu" or asked == 0 or not on_cluster:
            self.snapshot.gpus = gpus.local_pool(self.compute, asked)
            places = len(self.snapshot.gpus) * self.compute.jobs_per_gpu
            self.workflow.register_resource("gpu", places)

    # What the rules of steps ask. Their one wildcard is the step's key.

    def path_of(self, *parts: str) -> str:
        return str(self.plan.output.joinpath(*parts))

    def done(self, kind: str) -> str:
        return self.path_of("work", kind, "{key}", DONE)

    def log(self, rule: str, name: str = "{key}") -> str:
        return self.path_of("logs", rule, f"{name}.log")

    def needs(self, wildcards: "Wildcards") -> list[str]:
        return self._markers(self.plan.steps[wildcards.key].inputs)

    def gpus(self, wildcards: "Wildcards") -> int:
        return self.shares.gpus(self.plan.steps[wildcards.key])

    def threads(self, wildcards: "Wildcards") -> int:
        assert self.snapshot_file
        return self.shares.threads(self.plan.steps[wildcards.key])

    def command(self, script: str, name: str = "{key}") -> Callable[..., str]:
        """A job's command. Snakemake reruns no job over a parameter that takes its resources."""

        def fill(wildcards: "Wildcards", threads: int, resources: Any) -> str:
            path = WORKFLOW / "workflow_scripts" / f"{script}.py"
            words = [sys.executable, path, self.snapshot_file, name.format_map(wildcards)]
            words += ["--threads", threads, "--gpus", resources.get("gpu", 0)]
            return "exec " + shlex.join(map(str, words))

        return fill

    def _markers(self, steps: Iterable[Step]) -> list[str]:
        assert self.snapshot_file  # made now, so that the scheduler starts with its GPUs
        return [str(self.plan.folder(step) / DONE) for step in steps]

    # What the rules of named outputs ask.

    def inputs_of(self, pattern: str) -> Callable[["Wildcards"], list[str]]:
        """The inputs of the output whose name is `pattern` with the wildcards filled in."""

        def inputs(wildcards: "Wildcards") -> list[str]:
            output = self.outputs[pattern.format_map(wildcards)]
            return [str(self._stamp(output)), *self._markers(output.steps)]

        return inputs

    def _stamp(self, output: Output) -> Path:
        """A file that is rewritten when the output should change, even to an earlier result."""
        return STATE / "stamps" / digest(self.path_of(output.name))

    def version_of(self, pattern: str) -> Callable[["Wildcards"], str]:
        return lambda wildcards: self.outputs[pattern.format_map(wildcards)].version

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
        workflow = self.workflow
        if self.shown or not workflow.executor_plugin or workflow.dryrun:
            return
        self.shown = True
        made = {Path(file) for job in workflow.dag.jobs for file in job.output}
        for line in ending(self.plan, made):
            print(line)


def _command_line_config(workflow: "Workflow") -> dict[str, Any]:
    # Read again, because Snakemake reads YAML 1.1 and lets a repeated key replace the first.
    raw: dict[str, Any] = {}
    for path in workflow.overwrite_configfiles or [WORKFLOW / "config.yaml"]:
        raw = merge(raw, read_config(path))
    return merge(raw, workflow.config_settings.config or {})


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
