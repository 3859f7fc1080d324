from pathlib import Path

from stillhouse.plan.steps import Import
from stillhouse.running.job import Job
from stillhouse.running.publish import copy_files


def adopt(job: Job[Import]) -> None:
    copy_files(Path(job.step.folder.path).expanduser(), job.out)
