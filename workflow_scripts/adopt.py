from pathlib import Path

from stillhouse.plan.steps import Adopt
from stillhouse.running.job import Job, run_step
from stillhouse.running.publish import copy_files


def adopt(job: Job[Adopt]) -> None:
    copy_files(Path(job.step.folder.path).expanduser(), job.out)


if __name__ == "__main__":
    run_step(adopt)
