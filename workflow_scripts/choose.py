from stillhouse.files import read_json, write_json
from stillhouse.plan.steps import Choose
from stillhouse.running.job import Job
from stillhouse.running.publish import copy_files


def choose(job: Job[Choose]) -> None:
    bleu = [
        read_json(job.folder(score) / "score.json")["bleu"] for score in job.step.student_scores
    ]
    winner = bleu.index(max(bleu))
    copy_files(job.folder(job.step.teachers[winner]), job.out)
    write_json(job.out / "choice.json", {"winner": winner, "dev_bleu": bleu})
