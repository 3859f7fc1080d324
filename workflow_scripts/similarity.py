import numpy as np

from stillhouse.corpora.filters.encoder import RANKS, encoder_ranks
from stillhouse.plan.steps import Similarity
from stillhouse.running.job import Job


def similarity(job: Job[Similarity]) -> None:
    ranks = encoder_ranks(job.pairs(job.step.corpus), job.step.encoder, job.device, job.threads)
    np.save(job.out / RANKS, ranks)
