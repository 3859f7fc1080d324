import numpy as np

from stillhouse.corpora.datasets import read_parts
from stillhouse.corpora.filters.encoder import RANKS
from stillhouse.corpora.fingerprints import read_fingerprints
from stillhouse.corpora.screening import FILES, write_corpus
from stillhouse.files import user_path, write_json
from stillhouse.plan.steps import Read
from stillhouse.running.job import Job
from stillhouse.running.publish import copy_files


def read(job: Job[Read]) -> None:
    step = job.step
    if step.reverses:
        copy_files(job.folder(step.reverses), job.out)
        return
    files = {download.name: job.folder(download) / download.name for download in step.downloads}
    files |= {name: user_path(path) for name, path in step.origin.copies.items()}
    learned = read_fingerprints(user_path(file.path).parent for file in step.learned or ())
    ranks = np.load(job.folder(step.similarity) / RANKS) if step.similarity else None
    splits = read_parts(step.origin, files)
    write_corpus(splits, step.origin, step.cleaning, job.out, step.draws, learned, ranks)
    write_json(job.out / FILES, step.file_names)
