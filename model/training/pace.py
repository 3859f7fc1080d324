"""How fast this machine trains, from a few updates of a shallow model."""

import time
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch

from ..permutation import natural_order
from ..runtime.devices import denormals_flushed, tune_memory
from ..runtime.workers import shared_threads
from ..sequences import SPECIAL_IDS
from ..settings import Architecture, Training
from ..transformer import Transformer
from .batching import Batch
from .learner import Learner
from .resolved import ResolvedTraining

_ROWS, _LENGTH, _SYMBOLS, _UPDATES = 48, 24, 2000, 4


@dataclass(frozen=True)
class Pace:
    """Seconds for each weight."""

    gradient: float  # and for each token
    step: float


def layer_weights(shape: Architecture) -> tuple[int, int]:
    """In the encoder's matrices, and in the decoder's."""
    attention, feed_forward = 4 * shape.width**2, 2 * shape.width * shape.feed_forward
    return (
        shape.encoder_layers * (attention + feed_forward),
        shape.decoder_layers * (2 * attention + feed_forward),
    )


def pace_of(shape: Architecture, settings: Training, threads: int) -> Pace:
    probe = Architecture(2, 1, shape.width, shape.feed_forward, shape.heads)
    kind = Training(optimizer=settings.optimizer, precision=settings.precision)
    return _measure(probe, kind, threads)


@cache
def _measure(shape: Architecture, kind: Training, threads: int) -> Pace:
    device, tokens, before = torch.device("cpu"), _ROWS * _LENGTH, torch.get_num_threads()
    settings = ResolvedTraining(
        learning_rate=0.001, weight_decay=0.1, updates=1, batch_tokens=tokens, dropout=0.1
    )
    settings = replace(settings, optimizer=kind.optimizer, precision=kind.precision)
    ids = np.random.default_rng(0).integers(SPECIAL_IDS, _SYMBOLS, (_ROWS, _LENGTH + 1))
    times = []
    tune_memory()
    torch.set_num_threads(threads)
    with denormals_flushed(), shared_threads(device, shape.width, tokens) as workers:
        model = Transformer(shape, _SYMBOLS, _SYMBOLS)
        learner = Learner(model, settings, 1, tokens, device, workers)
        for number in range(_UPDATES):
            start = time.perf_counter()
            learner.accumulate({number: Batch(ids[:, 1:], ids)}, natural_order(shape))
            middle = time.perf_counter()
            learner.step(settings.learning_rate, tokens)
            times.append((middle - start, time.perf_counter() - middle))
    torch.set_num_threads(before)
    (gradient, step), layers = np.median(times[1:], axis=0), sum(layer_weights(shape))
    return Pace(gradient / tokens / (layers + _SYMBOLS * shape.width), step / layers)
