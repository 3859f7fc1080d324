"""Our training loop, as a workflow job calls it."""

import math
from pathlib import Path

from benchmarks.jobs import LABEL_SMOOTHING, SEED, TrainJob
from benchmarks.turns import TrainingLaps, Turns
from stillhouse.backends.folder import Direction, ModelSettings
from stillhouse.backends.native import save_model
from stillhouse.model.settings import Permutation, Training
from stillhouse.model.training import loop as training
from stillhouse.model.training.batching import Batches, Pairs
from stillhouse.text.vocabulary import Vocabulary

MOST_UPDATES = 3000  # their tokens are counted ahead, so that counting is not timed


def main(turns: Turns) -> None:
    job: TrainJob = turns.job
    vocabulary = Vocabulary.load(job.corpus.folder)
    train, dev = Pairs(*job.corpus.sides("train")), Pairs(*job.corpus.sides("dev"))
    updates, tokens = _count(job, train)
    permutation = Permutation() if job.permute else None
    laps = TrainingLaps(turns)  # a report reads the loss, and so has waited for the device
    training.REPORT_SECONDS = 0.0 if job.device == "cpu" else 0.25
    training.DEV_LOSSES = 1  # no peer validates during the race

    def report(progress: training.Progress) -> None:
        laps.count(sum(tokens[laps.updates : progress.update]), progress.update - laps.updates)

    turns.begin()
    model, _ = training.train(
        job.architecture,
        (len(vocabulary.source), len(vocabulary.target)),
        _settings(job, updates),
        permutation,
        [train],
        dev,
        SEED,
        parent=None,
        dev_scores=lambda model: {"bleu": 0.0},  # its checkpoint is scored later, like a peer's
        session=training.Session(job.device, Path("state"), "", math.inf),
        report=report,
    )
    assert job.out, "the training ended before the race"
    settings = ModelSettings(
        architecture=job.architecture,
        permutation=permutation,
        seed=SEED,
        directions=(Direction(job.corpus.languages, None, ()),),
    )
    save_model(job.out, model, settings, vocabulary)
    laps.finish()


def _count(job: TrainJob, train: Pairs) -> tuple[int, list[int]]:
    """The number of updates, and the target tokens of each."""
    batches = Batches([train], job.batch_tokens, SEED)
    updates = min(math.ceil(job.epochs * len(batches)), MOST_UPDATES)
    return updates, [batches.batch(number).tokens for number in range(updates)]


def _settings(job: TrainJob, updates: int) -> Training:
    return Training(
        optimizer=job.optimizer,
        updates=updates,
        validate_every=updates,
        batch_tokens=job.batch_tokens,
        dropout=job.dropout,
        weight_decay=0.05 if job.optimizer == "muon" else 0.0,
        label_smoothing=LABEL_SMOOTHING,
        precision="auto" if job.bf16 else "float32",
    )


if __name__ == "__main__":
    main(Turns())
