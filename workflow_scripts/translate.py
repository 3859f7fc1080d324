from collections.abc import Iterable
from itertools import islice

from stillhouse.files import read_lines
from stillhouse.plan.steps import Translate
from stillhouse.running.job import Job
from stillhouse.text.perturbations import perturbed
from stillhouse.translation.files import translate_file


def translate(job: Job[Translate]) -> None:
    step = job.step
    source, target = job.plan.sides(step.corpus, step.split)
    lines: Iterable[str] = islice(
        read_lines(target if step.backward else source), step.shard, None, step.shards
    )
    if step.perturbation:
        lines = (p.source for p in perturbed(step.perturbation, list(lines), step.languages[0]))
    models = [job.folder(model) for model in step.models]
    translate_file(models, job.options(step), lines, job.out, bool(step.raw))
