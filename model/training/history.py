"""A training's dev scores, and what follows from them: when to stop, and which weights to keep."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..settings import Training


@dataclass(frozen=True)
class Validation:
    update: int
    epoch: float
    seconds: float
    train_loss: float | None  # per token since the last validation, smoothed; None for a parent
    dev_loss: float
    dev_bleu: float


@dataclass
class History:
    seconds: float = 0.0
    updates: int = 0
    chosen_updates: list[int] = field(default_factory=list)  # the model is the mean of these
    validations: list[Validation] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # with those that follow the corpus


def choose_updates(validations: Sequence[Validation], settings: Training) -> list[int]:
    """The best checkpoint, or the last few. A parent that was never beaten is kept as it is."""
    best = max(validations, key=lambda scored: (_score(scored, settings), -scored.dev_loss))
    if settings.average == 1 or best.update == 0:
        return [best.update]
    return last_updates(validations, settings)


def last_updates(validations: Sequence[Validation], settings: Training) -> list[int]:
    """The checkpoints that an average would take now."""
    return [scored.update for scored in validations[-settings.average :] if scored.update]


def out_of_patience(validations: Sequence[Validation], settings: Training) -> bool:
    if settings.patience is None or not validations:
        return False
    mark, waited = _score(validations[0], settings), 0
    for scored in validations[1:]:
        gain = _score(scored, settings) - mark
        if gain > 0 and gain >= settings.min_gain:
            mark, waited = _score(scored, settings), 0
        else:
            waited += 1
    return waited >= settings.patience


def _score(validation: Validation, settings: Training) -> float:
    return validation.dev_bleu if settings.select_by == "bleu" else -validation.dev_loss
