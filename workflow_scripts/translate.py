from itertools import islice

from stillhouse.files import read_lines
from stillhouse.plan.steps import Translate
from stillhouse.running.job import Job, run_step
from stillhouse.translation import translate_file


def translate(job: Job[Translate]) -> None:
    step = job.step
    source, target = job.plan.sides(step.corpus, step.split)
    translate_file(
        [job.folder(model) for model in step.models],
        islice(read_lines(target if step.backward else source), step.shard, None, step.shards),
        job.out,
        search=step.search,
        variations=step.variations,
        languages=step.languages,
        domain=step.domain,
        device=job.device,
        threads=job.threads,
    )


if __name__ == "__main__":
    run_step(translate)
