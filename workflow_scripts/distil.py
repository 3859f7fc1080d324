from stillhouse.corpora import distilled as distillation
from stillhouse.corpora.fingerprints import write_fingerprints
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.plan.steps import Distil, LocalFile
from stillhouse.running.job import Job


def distil(job: Job[Distil]) -> None:
    step, corpus = job.step, job.step.corpus
    pairs = list(job.pairs(corpus))
    if isinstance(step.translations, LocalFile):
        path, read = step.translations.path, job.pairs(corpus.corpus)
        lines = distillation.from_outside(path, step.encoding, read, pairs)
    else:
        shards = [job.folder(shard) / "translations.txt" for shard in step.translations]
        lines = distillation.from_shards(shards, len(pairs))
    held_out = job.held_out(corpus)
    filtering = corpus.cleaning if step.filtered else None
    parallel = not corpus.corpus.origin.monolingual
    distillation.write_corpus(
        pairs, lines, step.languages, held_out, job.out, step.backward, filtering, parallel
    )
    if step.replaces_references:
        distillation.write_closeness(pairs, lines, step.languages[1], job.out)
    write_fingerprints(stored_pairs(job.out, "train", step.languages), job.out)
