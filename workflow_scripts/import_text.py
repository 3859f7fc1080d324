from stillhouse.corpora.aligned import read_aligned
from stillhouse.files import write_lines
from stillhouse.plan.steps import Download, ImportText
from stillhouse.running.job import Job


def import_text(job: Job[ImportText]) -> None:
    step = job.step
    count = sum(1 for _ in job.pairs(step.corpus, step.split))
    name = f"the {step.split} set of {step.corpus.label}"
    file = step.file
    path = str(job.folder(file) / file.name) if isinstance(file, Download) else file.path
    lines = read_aligned(path, step.corpus.origin.encoding, count, name)
    write_lines(job.out / "translations.txt", lines)
