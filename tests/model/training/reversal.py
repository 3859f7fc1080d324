"""A toy task, reversing sequences, and a short way to train on it."""

import dataclasses
import os
import signal

import numpy as np
import torch

from stillhouse.model.sequences import Sequences
from stillhouse.model.settings import Architecture, Permutation, Training
from stillhouse.model.training.batching import Pairs
from stillhouse.model.training.loop import Session, train

SIZE = 14
SMALL = Architecture(2, 2, 16, 24, 2)
QUICK = Training(updates=8, batch_tokens=48, validate_every=2, precision="float32")
RANDOM_ORDER = Permutation()


def reversal_pairs(count, seed, longest=5):
    generator = np.random.default_rng(seed)
    lengths = generator.integers(2, longest + 1, count)
    sources = [generator.integers(4, SIZE, length).tolist() for length in lengths]
    return Pairs(Sequences.of(sources), Sequences.of(source[::-1] for source in sources))


def run(
    state,
    *,
    architecture=SMALL,
    permutation=RANDOM_ORDER,
    pairs=30,
    seed=1,
    parent=None,
    dev_bleu=lambda model: 0.0,
    dev_scores=lambda model: {},
    report=lambda progress: None,
    device="cpu",
    fingerprint="data",
    save_seconds=1000,
    **settings,
):
    return train(
        architecture,
        (SIZE, SIZE),
        dataclasses.replace(QUICK, **settings),
        permutation,
        [reversal_pairs(pairs, 0)],
        reversal_pairs(8, 1),
        seed,
        parent=parent,
        dev_scores=lambda model: {"bleu": dev_bleu(model), **dev_scores(model)},
        session=Session(device, state, fingerprint, save_seconds),
        report=report,
    )


def weights(model):
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach().cpu()


def stop_at(update, number=signal.SIGTERM):
    """A `report` that signals this process twice, as Slurm may."""

    def report(progress):
        if progress.update == update:
            os.kill(os.getpid(), number)
            os.kill(os.getpid(), number)

    return report


def scores(history):
    """The validations without their times."""
    return [dataclasses.replace(scored, seconds=0) for scored in history.validations]
