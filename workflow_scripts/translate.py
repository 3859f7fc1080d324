from itertools import islice

from stillhouse.files import read_lines
from stillhouse.plan.steps import Translate
from stillhouse.running.job import Job, run_step
from stillhouse.translation import translate_file


def translate(job: Job[Translate]) -> None:
    step = job.step
    sources, references = (
        islice(read_lines(side), step.shard, None, step.shards)
        for side in job.plan.sides(step.corpus, step.split)[:: -1 if step.backward else 1]
    )
    translate_file(
        [job.folder(model) for model in step.models],
        sources,
        job.out,
        search=step.search,
        variations=step.variations,
        languages=step.languages,
        domain=step.domain,
        device=job.device,
        threads=job.threads,
        references=references if step.closest else None,
    )


if __name__ == "__main__":
    run_step(translate)
