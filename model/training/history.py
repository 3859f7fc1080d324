"""A training's dev scores, and what follows from them: when to stop, and which weights to keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from ..settings import LEAST_BLEU, Training

_LOWER_IS_BETTER = ("loss", "ter")


@dataclass(frozen=True)
class Validation:
    update: int
    epoch: float
    seconds: float
    train_loss: float | None  # per token since the last validation, smoothed; None for a parent
    dev_loss: float
    dev_bleu: float
    dev_scores: dict[str, float] = field(default_factory=dict)  # by other metrics

    def score(self, metric: str) -> float:
        return {"loss": self.dev_loss, "bleu": self.dev_bleu, **self.dev_scores}[metric]

    def merit(self, metric: str) -> float:
        return -self.score(metric) if metric in _LOWER_IS_BETTER else self.score(metric)


@dataclass(frozen=True)
class Loss:
    """A point of the learning curve. It decides nothing."""

    update: int
    train: float  # per token since the last point or validation
    tokens: int
    dev: float | None  # measured here only where validations are far apart


@dataclass
class History:
    seconds: float = 0.0
    updates: int = 0
    chosen_updates: list[int] = field(default_factory=list)  # the model is the mean of these
    validations: list[Validation] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # with those that follow the corpus
    losses: list[Loss] = field(default_factory=list)

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "History":
        """From its JSON."""
        history = cls(**{f.name: record[f.name] for f in fields(cls) if f.name in record})
        history.validations = [Validation(**each) for each in record["validations"]]
        history.losses = [Loss(**each) for each in record.get("losses", ())]
        return history

    @property
    def selected_by(self) -> str:
        return selected_by(self.validations, self.settings.get("select_by", "bleu"))

    def merit(self, metric: str) -> float:
        """Of the chosen checkpoints."""
        chosen = [each for each in self.validations if each.update in self.chosen_updates]
        return sum(each.merit(metric) for each in chosen) / len(chosen)


def selected_by(validations: Sequence[Validation], select_by: str) -> str:
    """`auto` turns from chrF to BLEU at most once, at a checkpoint that is then the best."""
    if select_by != "auto":
        return select_by
    too_low = all(v.dev_bleu < LEAST_BLEU and "chrf" in v.dev_scores for v in validations)
    return "chrf" if too_low else "bleu"


def choose_updates(validations: Sequence[Validation], settings: Training) -> list[int]:
    """The best checkpoint, or the last few. A parent that was never beaten is kept as it is."""
    metric = selected_by(validations, settings.select_by)
    best = max(validations, key=lambda scored: (scored.merit(metric), -scored.dev_loss))
    if settings.average == 1 or best.update == 0:
        return [best.update]
    return last_updates(validations, settings)


def last_updates(validations: Sequence[Validation], settings: Training) -> list[int]:
    """The checkpoints that an average would take now."""
    return [scored.update for scored in validations[-settings.average :] if scored.update]


def out_of_patience(validations: Sequence[Validation], settings: Training) -> bool:
    if settings.patience is None or not validations:
        return False
    metric = selected_by(validations, settings.select_by)
    mark, waited = validations[0].merit(metric), 0
    for scored in validations[1:]:
        gain = scored.merit(metric) - mark
        if gain > 0 and gain >= settings.min_gain:
            mark, waited = scored.merit(metric), 0
        else:
            waited += 1
    return waited >= settings.patience
