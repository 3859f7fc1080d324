from stillhouse.corpora import cleaning
from stillhouse.corpora.fingerprints import write_fingerprints
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.corpora.screening import FILES, NOTES, stored_places
from stillhouse.files import read_json
from stillhouse.plan.steps import Clean
from stillhouse.running.job import Job


def clean(job: Job[Clean]) -> None:
    step, read = job.step, job.folder(job.step.corpus)
    total = sum(1 for _ in job.pairs(step.corpus))
    placed = zip(job.pairs(step.corpus), stored_places(read), strict=True)
    pairs = cleaning.sample(placed, total, step.sample, step.skip)
    facts = {"notes": read_json(read / NOTES), "files": read_json(read / FILES)}
    cleaning.clean(pairs, step.languages, step.cleaning, job.held_out(step), job.out, **facts)
    write_fingerprints(stored_pairs(job.out, "train", step.languages), job.out)
