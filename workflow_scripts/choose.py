from stillhouse.evaluation.selection import why_not_bleu
from stillhouse.files import read_json, write_json
from stillhouse.plan.steps import Choose
from stillhouse.running.job import Job
from stillhouse.running.publish import copy_files


def choose(job: Job[Choose]) -> None:
    step = job.step
    records = [read_json(job.folder(score) / "score.json") for score in step.student_scores]
    why = None
    if not step.metric:
        why = why_not_bleu((each["bleu"] for each in records), records[0]["reference_length"])
    metric = step.metric or ("chrf" if why else "bleu")
    scores = [each[metric] for each in records]
    winner = scores.index(min(scores) if step.lowest else max(scores))
    copy_files(job.folder(step.teachers[winner]), job.out)
    outcome = {"winner": winner, "metric": metric, f"dev_{metric}": scores, "why": why}
    write_json(job.out / "choice.json", outcome)
