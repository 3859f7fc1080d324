"""Every use of Snakemake's internals. They are not a promised interface, so check them here when
its version moves."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A job that ends with status 1 has said why. One that was killed has not.
_CHATTER = re.compile(
    r"Select jobs|Execute \d|Finished jobid|Assuming unrestricted|Using shell|Rules claiming"
    r"|Provided resources|Shutting down|WorkflowError:\s+At least one job"
    r"|RuleException:\s+CalledProcessError.*exit status 1\.",
    re.DOTALL,
)


def run_snakemake(arguments: list[str], quiet: bool) -> None:
    """In this process. It ends with SystemExit."""
    from snakemake.cli import main

    if quiet:
        logging.getLogger("snakemake.logging").addFilter(lambda r: not _CHATTER.match(str(r.msg)))
    main(["--quiet", "rules", "host"] * quiet + arguments)


@dataclass(frozen=True)
class RunOptions:
    executes: bool
    on_cluster: bool
    forced: bool
    cores: int | None
    gpus: int | None


class Snakemake:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_module = not workflow.modifier.is_main_snakefile()
        self.is_main_process = workflow.is_main_process  # a cluster's job loads the Snakefile too
        self.config_files = workflow.overwrite_configfiles
        self.config_overrides = workflow.config_settings.config or {}

    def options(self) -> RunOptions:
        """Known only once the Snakefile has been loaded."""
        workflow, forcing = self._workflow, self._workflow.dag_settings
        gpus = workflow.global_resources.get("gpu")
        return RunOptions(
            executes=bool(workflow.executor_plugin) and not workflow.dryrun,
            on_cluster=bool(workflow.executor_plugin and workflow.non_local_exec),
            forced=bool(forcing.forceall or forcing.forcerun or forcing.forcetargets),
            cores=workflow.resource_settings.cores,
            gpus=gpus.value if gpus else None,
        )

    def give_jobs_config(self, path: Path) -> None:
        self._workflow.config_settings.configfiles = [path]

    def limit_gpus(self, count: int) -> None:
        self._workflow.register_resource("gpu", count)

    def requested_files(self) -> set[Path]:
        return {Path(file) for job in self._workflow.dag.jobs for file in job.output}
