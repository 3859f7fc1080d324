import os
import signal

from stillhouse.evaluation.metrics.command import CommandMetric
from stillhouse.evaluation.scoring import write_score
from stillhouse.files import digest
from stillhouse.plan.steps import CommandScore
from stillhouse.report.measurements import sentences_of
from stillhouse.running.job import Job


def command_score(job: Job[CommandScore]) -> None:
    if not job.gpus:  # or it could take one from a training
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # an exception ends the command too
    step, (name,) = job.step, job.step.metrics
    checksum = digest([step.command, *(file.sha256 for file in step.programs)], 8)
    metric = CommandMetric(name, "", "", command=step.command, checksum=checksum)
    write_score(sentences_of(job.plan, step), [metric], job.out)
