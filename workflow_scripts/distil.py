from stillhouse import distillation
from stillhouse.plan.steps import Distil, LocalFile
from stillhouse.running.job import Job, run_step


def distil(job: Job[Distil]) -> None:
    step, corpus = job.step, job.step.corpus
    pairs = list(job.pairs(corpus))
    if isinstance(step.translations, LocalFile):
        path, read = step.translations.path, job.pairs(corpus.corpus)
        targets = distillation.from_outside(path, step.encoding, read, pairs)
    else:
        shards = [job.folder(shard) / "translations.txt" for shard in step.translations]
        targets = distillation.from_shards(shards, len(pairs))
    distillation.write_corpus(pairs, targets, step.languages, job.held_out(corpus), job.out)


if __name__ == "__main__":
    run_step(distil)
