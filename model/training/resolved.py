"""The unset training settings, which follow the corpus's size and the run's length."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ..settings import Training
from .batching import Batches, Pairs


@dataclass(frozen=True)
class Size:
    below: float  # subwords on the longer side of each pair, before any oversampling
    batch_tokens: int
    dropout: float
    epochs: int
    rate_after_parent: float  # Muon's: a long run at the full rate undoes much of the parent


ADAM_RATE, MUON_RATE = 5e-4, 0.01
SIZES = (
    Size(300_000, 1024, 0.3, 30, MUON_RATE),
    Size(3_000_000, 2048, 0.15, 20, 0.004),
    Size(math.inf, 4096, 0.1, 10, 0.004),
)
FEWEST_UPDATES = 1500
FEW_EPOCHS = 3  # too few to overfit
LEAST_DROPOUT_AFTER_PARENT = 0.1  # which may have seen these pairs already
# Muon's weight decay is this over the updates in an epoch, within these bounds. At the default
# rate, a weight then fades in a few epochs, whatever their length.
DECAY_PER_EPOCH, LEAST_DECAY, MOST_DECAY = 40, 0.05, 0.5


@dataclass(frozen=True, kw_only=True)
class ResolvedTraining(Training):
    """Settings with nothing left to follow the corpus. The length is in `updates` alone."""

    learning_rate: float = field()  # without this, the default of None would be inherited
    weight_decay: float = field()
    updates: int = field()
    batch_tokens: int = field()
    dropout: float = field()


def as_begun(settings: Training, saved: Mapping[str, Any]) -> Training:
    """A training ends with the defaults that it began with, though an upgrade has changed them."""
    names = ["learning_rate", "weight_decay", "batch_tokens", "dropout"]
    names += [] if settings.epochs else ["updates"]
    return settings.with_defaults({name: saved[name] for name in names if name in saved})


def count_updates(settings: Training, per_epoch: float, epochs: float, fewest: int) -> int:
    """`epochs` and `fewest` give the length where the settings have no limit of their own."""
    if settings.epochs:
        return int(min(math.ceil(settings.epochs * per_epoch), settings.updates or math.inf))
    return settings.updates or math.ceil(max(epochs * per_epoch, fewest) * (settings.length or 1))


def resolve(
    settings: Training, mix: Sequence[Pairs], seed: int, has_parent: bool
) -> tuple[ResolvedTraining, Batches]:
    """Also gives the mix's batches, since the length depends on them."""
    tokens = sum(int(part.lengths.sum()) for part in mix if not part.backward)
    size = next(size for size in SIZES if tokens < size.below)
    batch_tokens = settings.batch_tokens or size.batch_tokens
    batches = Batches(mix, batch_tokens, seed)
    while settings.epochs and not settings.batch_tokens and batch_tokens > SIZES[0].batch_tokens:
        if settings.epochs * len(batches) >= FEWEST_UPDATES * settings.accumulate:
            break
        batch_tokens //= 2
        batches = Batches(mix, batch_tokens, seed)
    per_epoch = len(batches) / settings.accumulate
    # A two-way epoch is twice as long, and a parent has had its share.
    two_way = any(part.backward for part in mix)
    epochs = size.epochs / 2 if has_parent or two_way else size.epochs
    updates = count_updates(settings, per_epoch, epochs, FEWEST_UPDATES)
    decay = round(min(max(DECAY_PER_EPOCH / per_epoch, LEAST_DECAY), MOST_DECAY), 2)
    dropout = size.dropout
    if not settings.consistency:
        seen = updates / per_epoch * (1 + two_way)
        least, usual = (LEAST_DROPOUT_AFTER_PARENT, epochs) if has_parent else (0, size.epochs)
        dropout = round(float(np.interp(seen, (FEW_EPOCHS, usual), (least, dropout))), 2)
    defaults = {"dropout": dropout, "weight_decay": 0.0, "learning_rate": ADAM_RATE}
    if settings.optimizer == "muon":
        haste = min(max(math.sqrt(FEWEST_UPDATES / updates), 1), 2)  # a short run takes long steps
        rate = size.rate_after_parent if has_parent else round(MUON_RATE * haste, 4)
        defaults |= {"weight_decay": decay, "learning_rate": rate}
    length = {"epochs": None, "length": None, "updates": updates, "batch_tokens": batch_tokens}
    values: dict[str, Any] = asdict(settings.with_defaults(defaults)) | length
    return ResolvedTraining(**values), batches
