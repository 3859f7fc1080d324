"""Stillhouse's fine-tuning, with the settings that a T5 parent gets by default."""

import math
from pathlib import Path
from unittest.mock import patch

from benchmarks.jobs import SEED, FineTuneJob
from benchmarks.turns import TrainingLaps, Turns
from stillhouse.backends.pretrained.hub import locate
from stillhouse.backends.pretrained.record import Pretrained
from stillhouse.model.settings import Training
from stillhouse.model.training.loop import Session
from stillhouse.training.fine_tuning import Corpus, fine_tune
from stillhouse.training.pretrained_learner import PretrainedLearner


def main(turns: Turns) -> None:
    job: FineTuneJob = turns.job
    laps, step = TrainingLaps(turns), PretrainedLearner.step

    def counted(learner: PretrainedLearner, update: int, tokens: int) -> None:
        step(learner, update, tokens)
        laps.count(tokens)

    parent = locate(job.model)
    turns.begin()
    # A few training pairs stand in for a dev set, so that the last weights are the ones kept.
    training = Training(
        epochs=job.epochs,
        consistency=job.consistency,
        label_smoothing=0,
        select_by="loss",
        validate_every=10**9,
    )
    mix, session = [Corpus(job.pairs, ("en", "de"))], Session("cpu", Path("state"), "", math.inf)
    with patch.object(PretrainedLearner, "step", counted):
        model, _ = fine_tune(
            parent, Pretrained(), training, mix, job.pairs[:4], SEED, session, lambda _: None
        )
    if job.out:
        model.save(job.out)
    laps.finish()


if __name__ == "__main__":
    main(Turns())
