from pathlib import Path

from stillhouse.corpora.datasets import read_origin
from stillhouse.corpora.splitting import write_splits
from stillhouse.plan.steps import Read
from stillhouse.running.job import Job


def read(job: Job[Read]) -> None:
    step = job.step
    files = {download.name: job.folder(download) / download.name for download in step.downloads}
    files |= {name: Path(path).expanduser() for name, path in step.origin.copies.items()}
    write_splits(read_origin(step.origin, files), step.languages, job.out, step.draws)
