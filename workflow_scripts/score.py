from stillhouse.evaluation.scoring import score_translation
from stillhouse.plan.steps import Score
from stillhouse.running.job import Job


def score(job: Job[Score]) -> None:
    translation = job.step.translation
    _, references = job.plan.sides(translation.corpus, translation.split)
    language = translation.corpus.languages[1]
    score_translation(job.folder(translation), references, language, job.step.metrics, job.out)
