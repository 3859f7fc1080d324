from stillhouse.files import user_path
from stillhouse.plan.steps import Import
from stillhouse.running.job import Job
from stillhouse.running.publish import copy_files


def adopt(job: Job[Import]) -> None:
    copy_files(user_path(job.step.folder.path), job.out)
