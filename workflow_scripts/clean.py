from stillhouse.corpora import cleaning
from stillhouse.corpora.fingerprints import write_fingerprints
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.plan.steps import Clean
from stillhouse.running.job import Job


def clean(job: Job[Clean]) -> None:
    step = job.step
    total = sum(1 for _ in job.pairs(step.corpus))
    pairs = cleaning.sample(job.pairs(step.corpus), total, step.sample, step.skip)
    cleaning.clean(pairs, step.languages, step.cleaning, job.held_out(step), job.out)
    write_fingerprints(stored_pairs(job.out, "train", step.languages), job.out)
