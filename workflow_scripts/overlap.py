from stillhouse.corpora.fingerprints import UNKNOWN, find_seen, read_fingerprints
from stillhouse.files import write_json
from stillhouse.plan.steps import Overlap
from stillhouse.running.job import Job


def overlap(job: Job[Overlap]) -> None:
    step = job.step
    pairs = list(job.pairs(step.corpus, step.split))
    excluded = find_seen(pairs, read_fingerprints(map(job.folder, step.learned)), step.split)
    unknown = [
        each.label for each in step.learned if UNKNOWN in read_fingerprints([job.folder(each)])
    ]
    write_json(
        job.out / "overlap.json", {"lines": len(pairs), "excluded": excluded, "unknown": unknown}
    )
