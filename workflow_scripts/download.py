from stillhouse.corpora.datasets import Remote
from stillhouse.corpora.datasets.download import fetch
from stillhouse.plan.steps import Download
from stillhouse.running.job import Job


def download(job: Job[Download]) -> None:
    step = job.step
    fetch(Remote(step.dataset, step.name, step.url, step.sha256), job.out)
