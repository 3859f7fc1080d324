from stillhouse.evaluation.metrics import METRICS
from stillhouse.evaluation.scoring import write_score
from stillhouse.plan.steps import Score
from stillhouse.report.measurements import sentences_of
from stillhouse.running.job import Job


def score(job: Job[Score]) -> None:
    metrics = [METRICS[name] for name in job.step.metrics]
    write_score(sentences_of(job.plan, job.step), metrics, job.out)
