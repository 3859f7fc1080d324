from stillhouse.corpora.datasets import read_origin
from stillhouse.corpora.fingerprints import read_fingerprints
from stillhouse.corpora.splitting import write_splits
from stillhouse.files import user_path
from stillhouse.plan.steps import Read
from stillhouse.running.job import Job


def read(job: Job[Read]) -> None:
    step = job.step
    files = {download.name: job.folder(download) / download.name for download in step.downloads}
    files |= {name: user_path(path) for name, path in step.origin.copies.items()}
    learned = read_fingerprints(user_path(file.path).parent for file in step.learned or ())
    write_splits(read_origin(step.origin, files), step.languages, job.out, step.draws, learned)
