from stillhouse.plan.steps import Bpe
from stillhouse.running.job import Job
from stillhouse.text.vocabulary import Vocabulary


def bpe(job: Job[Bpe]) -> None:
    step = job.step
    sources, targets = zip(*(job.plan.sides(corpus) for corpus in step.corpora), strict=True)
    Vocabulary.learn(sources, targets, step.text, step.tags).save(job.out)
