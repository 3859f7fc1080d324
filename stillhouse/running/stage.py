"""One training stage as a job: its data, its dev score, its processes and its model folder."""

import logging
import os
import sys
from dataclasses import asdict

import torch
from filelock import FileLock

from stillhouse.errors import UserError
from stillhouse.files import read_lines, write_json
from stillhouse.folder import ModelSettings, load_model, read_settings, save_model
from stillhouse.model.batching import Pairs
from stillhouse.model.hardware import describe
from stillhouse.model.sequences import Sequences
from stillhouse.model.training import Interrupted, Session, TrainingFailed, train
from stillhouse.model.transformer import Transformer
from stillhouse.plan.steps import Part, Train
from stillhouse.running.job import Job, logged
from stillhouse.running.progress import ProgressLog
from stillhouse.scoring import corpus_bleu
from stillhouse.text.tokeniser import Tokeniser
from stillhouse.text.vocabulary import Vocabulary
from stillhouse.translation import dev_translator


def train_stage(job: Job[Train], ranks: int | None = None) -> None:
    """Trains in one process for each GPU, unless `ranks` says otherwise."""
    ranks = ranks or job.gpus or 1
    if ranks == 1:
        return _train(job, job.device, job.threads)
    # torchrun's own entry point. It is imported late because that takes a second.
    from torch.distributed.elastic.multiprocessing.api import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
    from torch.distributed.launcher.api import LaunchConfig, elastic_launch

    config = LaunchConfig(
        1, 1, ranks, run_id=job.step.key, rdzv_backend="c10d", rdzv_endpoint="localhost:0",
        local_addr="localhost", max_restarts=0,
    )  # fmt: skip
    try:
        elastic_launch(config, _train_rank)(job, ranks)
    except (ChildFailedError, SignalException):
        raise UserError(f"training stopped; its processes say why in {job.log}.") from None


def _train_rank(job: Job[Train], ranks: int) -> None:
    rank = int(os.environ["LOCAL_RANK"])
    device = f"cuda:{rank}" if job.gpus else "cpu"
    with logged(f"train {job.step.label}, rank {rank}", job.log):
        if job.gpus:
            torch.cuda.set_device(device)
        torch.distributed.init_process_group("nccl" if job.gpus else "gloo")
        _train(job, device, max(1, job.threads // ranks), rank)
        torch.distributed.destroy_process_group()


def _train(job: Job[Train], device: str, threads: int, rank: int = 0) -> None:
    torch.set_num_threads(threads)
    step = job.step
    vocabulary = Vocabulary.load(job.folder(step.vocabulary))
    mix = [_pairs(job, part, vocabulary) for part in step.mix]
    longest = [int(pairs.source.lengths.max()) for pairs in mix]
    longest += [read_settings(job.folder(step.parent)).longest_source] if step.parent else []
    settings = ModelSettings(
        architecture=step.architecture,
        permutation=step.permutation,
        seed=step.seed,
        directions=step.directions,
        longest_source=max(longest),
    )
    sources, references = (list(read_lines(path)) for path in job.plan.sides(step.dev, "dev"))
    translate = dev_translator(settings, vocabulary, sources, device)

    def dev_bleu(model: Transformer) -> float:
        language, lowercase = step.dev.languages[1], vocabulary.text.lowercase
        return corpus_bleu(translate(model), references, language, lowercase)

    session = Session(device, job.state, step.key, 60 * job.plan.config.compute.save_minutes)
    # A rank can outlive the job that holds the step's lock, so it has one of its own.
    with FileLock(job.plan.work / "locks" / f"{step.key}.{rank}"), ProgressLog(job) as report:
        try:
            model, history = train(
                step.architecture,
                (len(vocabulary.source), len(vocabulary.target)),
                step.training,
                step.permutation,
                mix,
                _dev_pairs(step, sources, references, vocabulary),
                step.seed,
                parent=load_model(job.folder(step.parent))[0] if step.parent else None,
                dev_bleu=dev_bleu,
                session=session,
                report=report,
            )
        except Interrupted as stop:
            logging.getLogger(__name__).info("%s", stop)
            sys.exit(1)
        except TrainingFailed as error:
            raise UserError(str(error)) from None
    if rank == 0:
        save_model(job.out, model, settings, vocabulary)
        machine = {"hardware": describe(torch.device(device)), "threads": threads}
        write_json(job.out / "history.json", machine | asdict(history))


def _pairs(job: Job[Train], part: Part, vocabulary: Vocabulary) -> Pairs:
    source, target = (Sequences.load(job.folder(part.corpus) / n) for n in ("source", "target"))
    if part.backward:
        source, target = target, source
    return Pairs(source, target, _tags(part, vocabulary), part.oversample, bool(part.backward))


def _dev_pairs(
    step: Train, sources: list[str], references: list[str], vocabulary: Vocabulary
) -> Pairs:
    text, sides = vocabulary.text, []
    for language, lines, dictionary in zip(
        step.dev.languages,
        (sources, references),
        (vocabulary.source, vocabulary.target),
        strict=True,
    ):
        tokeniser = Tokeniser(language, text.style, text.lowercase)
        sides.append(Sequences.of(dictionary.encode(tokeniser.tokenise(line)) for line in lines))
    return Pairs(sides[0], sides[1], _tags(step.mix[0], vocabulary))


def _tags(part: Part, vocabulary: Vocabulary) -> tuple[int, ...]:
    return tuple(map(vocabulary.tag_id, part.direction.tags))
