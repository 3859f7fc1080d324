from stillhouse.backends.pretrained.importing import import_pretrained
from stillhouse.backends.pretrained.record import RECORD
from stillhouse.files import user_path
from stillhouse.plan.steps import Import
from stillhouse.running.job import Job
from stillhouse.running.publish import copy_files


def adopt(job: Job[Import]) -> None:
    path, record = job.step.folder.path, job.plan.pretrained.get(job.step.key)
    if not record or (user_path(path) / RECORD).is_file():
        copy_files(user_path(path), job.out)
    if record:
        import_pretrained(path, job.step.pretrained, job.out)
