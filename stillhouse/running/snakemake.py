"""Every use of Snakemake's internals. They are not a promised interface, so check them here when
its version moves."""

import logging
import re
import sys
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stillhouse.errors import error_message

# A job that ends with status 1 has said why. One that was killed has not.
_CHATTER = re.compile(
    r"Select jobs|Execute \d|Finished jobid|Assuming unrestricted|Using shell|Rules claiming"
    r"|Provided resources|Shutting down|Reasons:|The run involves|WorkflowError:\s+At least one job"
    r"|RuleException:\s+CalledProcessError.*exit status 1\."
    r"|Building DAG|This was a dry-run|Provided cores",
    re.DOTALL,
)


def run_snakemake(arguments: list[str], progress: Callable[[int, int], None] | None) -> None:
    """In this process; it ends with SystemExit. With `progress`, which is told how many of how many
    jobs are done, Snakemake says little."""
    from snakemake.cli import main

    _shorten_os_errors()
    counted = []

    def show(record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        if progress and event == "progress":
            progress(record.done, record.total)  # type: ignore[attr-defined]
        elif progress and event == "run_info":  # the table of jobs, which a dry run repeats
            counted.append(record)
            progress(0, record.stats["total"])  # type: ignore[attr-defined]
            record.msg = re.sub(r"(?m)^(job +count|-+ +-+|all +1)\n", "", record.msg).strip()
            return len(counted) == 1
        return event != "progress" and not _CHATTER.match(str(record.msg))

    if progress:
        logging.getLogger("snakemake.logging").addFilter(show)
    main(["--quiet", "rules", "host", "reason"] * bool(progress) + arguments)


def _shorten_os_errors() -> None:
    """Snakemake would show a traceback for a full or read-only disk, and another for each line
    that its log file then misses."""
    logging.raiseExceptions = False
    logging.getLogger("snakemake.logging").addFilter(_without_traceback)


def _without_traceback(record: logging.LogRecord) -> bool:
    if hasattr(record, "exception") and isinstance(error := sys.exception(), OSError):
        record.msg = error_message(error)
    return True


@dataclass(frozen=True)
class RunOptions:
    executes: bool = False
    on_cluster: bool = False
    cores: int | None = None
    gpus: int | None = None
    force_all: bool = False
    forced: Sequence[str] = ()  # rules and files

    def forces(self, rule: str, file: Path) -> bool:
        """A module's rules have a prefix."""
        named = (name in (rule, str(file)) or name.endswith(f"_{rule}") for name in self.forced)
        return self.force_all or any(named)


class Snakemake:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_module = not workflow.modifier.is_main_snakefile()
        self.is_main_process = workflow.is_main_process  # a cluster's job loads the Snakefile too
        self.snakefile = workflow.main_snakefile
        self.config_files = workflow.overwrite_configfiles
        if not self.is_module:
            _shorten_os_errors()

    def config_overrides(self) -> dict[str, Any]:
        """`--config`, with `output` as it was typed: Snakemake reads 2027_01_04 as 20270104."""
        settings = self._workflow.config_settings
        overrides = dict(settings.config or {})
        if isinstance(overrides.get("output"), int | float):
            typed = dict(word.split("=", 1) for word in settings.config_args)
            overrides["output"] = typed["output"]
        return overrides

    def options(self) -> RunOptions:
        """Known only once the Snakefile has been loaded."""
        workflow, forcing = self._workflow, self._workflow.dag_settings
        if forcing is None:  # as with --list-rules
            return RunOptions()
        gpus = workflow.global_resources.get("gpu")
        return RunOptions(
            executes=bool(workflow.executor_plugin) and not workflow.dryrun,
            on_cluster=bool(workflow.executor_plugin and workflow.non_local_exec),
            force_all=forcing.forceall,
            forced=[
                *map(str, forcing.forcerun),
                *map(str, forcing.targets if forcing.forcetargets else ()),
            ],
            cores=workflow.resource_settings.cores,
            gpus=gpus.value if gpus else None,
        )

    def give_jobs_config(self, path: Path) -> None:
        self._workflow.config_settings.configfiles = [path]

    def never_delete(self, paths: Container[str], delete_all: Callable[[bool], None]) -> None:
        """Snakemake would delete an output, and all in it, before its job or after a failure."""
        from snakemake.io import _IOFile

        remove = _IOFile.remove

        async def remove_others(file: Any, *arguments: Any, **keywords: Any) -> None:
            if str(file) not in paths:
                await remove(file, *arguments, **keywords)

        def delete_output(only_temp: bool = False, dryrun: bool = False) -> None:
            return None if only_temp else delete_all(dryrun)

        _IOFile.remove = remove_others
        if not self.is_module:
            self._workflow.delete_output = delete_output

    def limit_gpus(self, count: int) -> None:
        self._workflow.register_resource("gpu", count)

    def requested_files(self) -> set[Path]:
        return {Path(file) for job in self._workflow.dag.jobs for file in job.output}
