from stillhouse.backends.export import export_model
from stillhouse.model.sequences import Sequences
from stillhouse.plan.steps import Export
from stillhouse.running.job import Job


def export(job: Job[Export]) -> None:
    def side(name: str) -> Sequences:
        parts = [Sequences.load(job.folder(corpus) / name) for corpus in job.step.shortlist]
        return Sequences.of(part[index] for part in parts for index in range(len(part)))

    shortlist = (side("source"), side("target")) if job.step.shortlist else None
    export_model(job.folder(job.step.model), job.out, shortlist=shortlist)
