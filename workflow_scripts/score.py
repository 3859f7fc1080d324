from stillhouse.plan.steps import Score
from stillhouse.running.job import Job, run_step
from stillhouse.scoring import score_translation


def score(job: Job[Score]) -> None:
    translation = job.step.translation
    _, references = job.plan.sides(translation.corpus, translation.split)
    language = translation.corpus.languages[1]
    score_translation(job.folder(translation), references, language, job.out)


if __name__ == "__main__":
    run_step(score)
