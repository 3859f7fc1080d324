from stillhouse.plan.steps import Tokenise
from stillhouse.running.job import Job
from stillhouse.text.tokeniser import Tokeniser, tokenise_file


def tokenise(job: Job[Tokenise]) -> None:
    step = job.step
    for language in step.languages:
        tokeniser, name = Tokeniser(language, step.style, step.lowercase), f"train.{language}"
        tokenise_file(job.folder(step.corpus) / name, job.out / name, tokeniser, job.threads)
