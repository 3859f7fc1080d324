from stillhouse.evaluation.metrics import METRICS
from stillhouse.evaluation.scoring import read_sentences, write_score
from stillhouse.plan.steps import Score
from stillhouse.running.job import Job


def score(job: Job[Score]) -> None:
    translation = job.step.translation
    sides = job.plan.sides(translation.corpus, translation.split)
    sentences = read_sentences(job.folder(translation), sides, translation.corpus.languages)
    write_score(sentences, [METRICS[name] for name in job.step.metrics], job.out)
