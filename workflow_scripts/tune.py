from stillhouse.plan.steps import Tune
from stillhouse.running.job import Job
from stillhouse.translation.tuning import tune_search


def tune(job: Job[Tune]) -> None:
    step = job.step
    pairs = [pair[::-1] if step.backward else pair for pair in job.pairs(step.corpus, step.split)]
    models = [job.folder(model) for model in step.models]
    tune_search(models, job.options(step), pairs, step.metrics, job.out, bool(step.raw))
