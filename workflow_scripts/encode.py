from stillhouse.plan.steps import Encode
from stillhouse.running.job import Job
from stillhouse.text.vocabulary import Vocabulary, encode_file


def encode(job: Job[Encode]) -> None:
    vocabulary = Vocabulary.load(job.folder(job.step.vocabulary))
    source, target = job.plan.sides(job.step.corpus)
    encode_file(source, vocabulary.source).save(job.out / "source")
    encode_file(target, vocabulary.target).save(job.out / "target")
