"""The training loop: update, validate, save, and at the end choose the weights."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import takewhile
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from ..permutation import check, draw, variations
from ..runtime.devices import denormals_flushed, is_out_of_memory, tune_memory
from ..runtime.distributed import Ranks
from ..runtime.workers import shared_threads
from ..settings import Architecture, Permutation, Training
from ..transformer import Transformer
from .batching import Batch, Batches, Pairs
from .checkpoints import (
    Checkpoint,
    fingerprint_of,
    load_checkpoint,
    save_checkpoint,
    saved_settings,
)
from .flat_weights import FlatWeights
from .history import History, Loss, Validation, choose_updates, last_updates, out_of_patience
from .initialisation import initial_model
from .learner import Learner
from .optimizers import learning_rate
from .progress import Progress, Throughput
from .resolved import ResolvedTraining, as_begun, resolve
from .signals import StopSignals

logger = logging.getLogger(__name__)

REPORT_SECONDS = 2.0
DEV_LOSSES = 10  # at least about this many points of the learning curve
_LOSSES_PER_DEV_LOSS = 8


class Interrupted(Exception):
    """A signal stopped the training. Its state is saved, and the same call carries on."""


class TrainingFailed(Exception):
    """The message says why, and what to change."""


@dataclass(frozen=True)
class Session:
    """Where a training runs. `state` is a folder, which the caller locks and finally removes."""

    device: torch.device | str
    state: Path
    fingerprint: str  # must change whenever the data or the parent does
    save_seconds: float


class Learning(Protocol):
    """What the loop trains: one of our Transformers, or a pretrained model."""

    weights: FlatWeights

    def state(self) -> dict[str, Tensor]: ...

    def accumulate(self, batches: Mapping[int, Batch], update: int) -> Tensor:
        """Sums the gradients of numbered batches into `weights.gradient`, and gives their loss."""

    def step(self, update: int, tokens: int) -> None: ...

    def dev_loss(self, batches: Iterable[Batch]) -> float: ...


def train(
    architecture: Architecture,
    sizes: tuple[int, int],
    settings: Training,
    permutation: Permutation | None,
    mix: Sequence[Pairs],
    dev: Pairs,
    seed: int,
    *,
    parent: Transformer | None,
    dev_scores: Callable[[Transformer], Mapping[str, float]],
    session: Session,
    report: Callable[[Progress], None],
    parent_may_win: bool = True,
) -> tuple[Transformer, History]:
    """Trains, or resumes. Under torch.distributed all ranks call it, and rank 0's result counts."""
    if permutation is not None:
        check(permutation, architecture)
    if not any(mix) or not dev:
        raise ValueError("training needs at least one training pair and one dev pair")
    device = torch.device(session.device)
    settings = as_begun(settings, saved_settings(session.state))
    settings, batches = resolve(settings, mix, seed, has_parent=parent is not None)
    held_out = Batches([dev], batches.batch_tokens, seed)
    fingerprint = fingerprint_of(
        f"{session.fingerprint} {seed}", architecture, settings, permutation
    )
    tokens = settings.passes * settings.batch_tokens
    with (
        training_on(device, settings) as signals,
        shared_threads(device, architecture.width, tokens) as workers,
    ):
        model = initial_model(architecture, sizes, seed, parent)
        learner = Learner(model, settings, seed, batches.most_tokens, device, workers, parent)
        history = Run(
            _InDrawnOrders(learner, permutation, seed),
            settings,
            batches,
            held_out,
            session,
            fingerprint,
            lambda: dev_scores(model),
            report,
        ).complete(signals, score_start=parent is not None and parent_may_win)
        model.zero_grad()
        return model.cpu(), history


@contextmanager
def training_on(device: torch.device, settings: Training) -> Iterator[StopSignals]:
    tune_memory()
    with (
        StopSignals() as signals,
        denormals_flushed(),
        torch.cuda.device(device if device.type == "cuda" else -1),
        _explaining_memory(settings),
    ):
        yield signals


@contextmanager
def _explaining_memory(settings: Training) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise TrainingFailed(
                f"training ran out of memory. Halve `training.batch_tokens` (now "
                f"{settings.batch_tokens}) and double `training.accumulate` (now "
                f"{settings.accumulate}), which keeps the size of an update"
            ) from error
        raise


class _InDrawnOrders:
    """Gives each update its order of layers."""

    def __init__(self, learner: Learner, permutation: Permutation | None, seed: int) -> None:
        self.learner, self.weights = learner, learner.weights
        self.orders = permutation, learner.model.architecture, seed

    def state(self) -> dict[str, Tensor]:
        return self.learner.state()

    def accumulate(self, batches: Mapping[int, Batch], update: int) -> Tensor:
        return self.learner.accumulate(batches, draw(*self.orders, update))

    def step(self, update: int, tokens: int) -> None:
        self.learner.step(learning_rate(self.learner.settings, update), tokens)

    def dev_loss(self, batches: Iterable[Batch]) -> float:
        return self.learner.dev_loss(batches, variations(*self.orders, 1)[0])


@dataclass
class Run:
    learner: Learning
    settings: ResolvedTraining
    batches: Batches
    dev: Batches
    session: Session
    fingerprint: str  # of all that a checkpoint must share with this training
    dev_scores: Callable[[], Mapping[str, float]]  # `bleu`, and the metric that may select
    report: Callable[[Progress], None]

    def __post_init__(self) -> None:
        settings, device = self.settings, self.session.device
        self.ranks = Ranks()
        self.validate_every = settings.validate_every or math.ceil(self.settings.updates / 10)
        self.history = History(settings=asdict(settings))
        self.kept: dict[int, Tensor] = {}  # by update: the weights that may yet be chosen
        # Sums since the last validation. The loss stays on the device: reading it is a wait.
        self.loss = torch.zeros((), dtype=torch.float64, device=device)
        self.tokens = torch.zeros((), dtype=torch.int64)

    def complete(self, signals: StopSignals, score_start: bool) -> History:
        """Trains, or resumes, and leaves the chosen weights in the learner."""
        self._resume()
        self._train(signals, score_start)
        if self.ranks.leads:
            chosen = [self.kept[update] for update in self.history.chosen_updates]
            self.learner.weights.values.copy_(sum(chosen[1:], chosen[0]) / len(chosen))
        self.history.seconds = self.throughput.seconds()
        return self.history

    def _resume(self) -> None:
        if checkpoint := load_checkpoint(self.session.state, self.fingerprint):
            self.history = checkpoint.history
            for name, tensor in self._state().items():
                tensor.copy_(checkpoint.tensors.pop(name))
            self.kept = {int(update): kept.clone() for update, kept in checkpoint.tensors.items()}
            logger.info("Resuming after update %d", self.history.updates)
        self.throughput = Throughput(self.history)

    def _train(self, signals: StopSignals, score_start: bool) -> None:
        saved = reported = time.monotonic()
        while True:
            if self.ranks.leads and self._validation_due(score_start) and not signals.received:
                self._validate(signals)
            stopped, finished = self.ranks.any(signals.received, self._finished())
            if stopped or time.monotonic() - saved >= self.session.save_seconds:
                self._save()
                saved = time.monotonic()
            if stopped:
                self.ranks.wait()  # a launcher kills the other ranks once one has ended
                raise Interrupted(f"stopped and saved after update {self.history.updates}")
            if finished:
                return
            self._update()
            if self.ranks.leads:
                self._record_loss()
            if self.ranks.leads and time.monotonic() - reported >= REPORT_SECONDS:
                self._report(self._train_loss(), None)
                reported = time.monotonic()

    @property
    def epoch(self) -> float:
        return self.history.updates * self.settings.accumulate / len(self.batches)

    def _update(self) -> None:
        update, size = self.history.updates + 1, self.settings.accumulate
        batches = [(n, self.batches.batch(n)) for n in range((update - 1) * size, update * size)]
        tokens = sum(batch.tokens for _, batch in batches)
        share = dict(batches[self.ranks.rank :: self.ranks.count])
        loss = self.learner.accumulate(share, update)
        self.ranks.add_up(self.learner.weights.gradient, loss)
        self.learner.step(update, tokens)
        self.loss += loss
        self.tokens += tokens
        self.throughput.tokens += tokens
        self.history.updates = update

    def _finished(self) -> bool:
        patience_ended = out_of_patience(self.history.validations, self.settings)
        return self.history.updates >= self.settings.updates or patience_ended

    def _validation_due(self, score_start: bool) -> bool:
        update, validations = self.history.updates, self.history.validations
        if validations and validations[-1].update == update:
            return False
        if update == 0:
            return score_start
        return update % self.validate_every == 0 or update == self.settings.updates

    def _validate(self, signals: StopSignals) -> None:
        update, history = self.history.updates, self.history
        train_loss = self._train_loss() if update else None
        with signals.abandoning():
            dev_loss, scores = self._dev_loss(), dict(self.dev_scores())
        if signals.received:  # it is still due after the resume
            return
        seconds, bleu = self.throughput.seconds(), scores.pop("bleu")
        validation = Validation(update, self.epoch, seconds, train_loss, dev_loss, bleu, scores)
        history.validations.append(validation)
        history.chosen_updates = choose_updates(history.validations, self.settings)
        needed = set(history.chosen_updates)
        if self.settings.average > 1:
            needed.update(last_updates(history.validations, self.settings))
        self.kept = {old: weights for old, weights in self.kept.items() if old in needed}
        if update in needed:
            self.kept[update] = self.learner.weights.values.to("cpu", copy=True)
        self.loss.zero_()
        self.tokens.zero_()
        self._report(dev_loss if train_loss is None else train_loss, validation)

    def _record_loss(self) -> None:
        history, update = self.history, self.history.updates
        dev_every = min(self.validate_every, math.ceil(self.settings.updates / DEV_LOSSES))
        validates = self._validation_due(False)
        dev_due = update % dev_every == 0 and not validates
        if not (validates or dev_due or update % math.ceil(dev_every / _LOSSES_PER_DEV_LOSS) == 0):
            return
        since = history.validations[-1].update if history.validations else 0
        counted = list(takewhile(lambda point: point.update > since, reversed(history.losses)))
        tokens = int(self.tokens) - sum(point.tokens for point in counted)
        loss = self._finite(self.loss.item()) - sum(point.train * point.tokens for point in counted)
        dev = self._dev_loss() if dev_due else None
        history.losses.append(Loss(update, loss / tokens, tokens, dev))

    def _dev_loss(self) -> float:
        return self._finite(self.learner.dev_loss(map(self.dev.batch, range(len(self.dev)))))

    def _report(self, loss: float, validation: Validation | None) -> None:
        update = self.history.updates
        speed, left = (
            self.throughput.tokens_per_second(),
            self.throughput.seconds_left(update, self.settings.updates),
        )
        self.report(
            Progress(update, self.settings.updates, self.epoch, loss, speed, left, validation)
        )

    def _train_loss(self) -> float:
        return self._finite(self.loss.item() / max(1, int(self.tokens)))

    def _finite(self, value: float) -> float:
        if not math.isfinite(value):
            raise TrainingFailed(
                f"the loss became NaN or infinite by update {self.history.updates}. "
                "Lower `training.learning_rate`, or raise `training.warmup_updates`"
            )
        return value

    def _state(self) -> dict[str, Tensor]:
        return {**self.learner.state(), "loss": self.loss, "tokens": self.tokens}

    def _save(self) -> None:
        if not self.ranks.leads:
            return
        for tensor in self._state().values():  # a good checkpoint is never replaced by a bad one
            self._finite(tensor.sum().item())
        self.history.seconds = self.throughput.seconds()
        tensors = self._state() | {str(update): kept for update, kept in self.kept.items()}
        try:
            save_checkpoint(Checkpoint(self.history, tensors), self.session.state, self.fingerprint)
        except OSError as error:
            raise TrainingFailed(
                f"cannot save the training's state in {self.session.state}: {error}. "
                "Free some disk space and run again, to carry on from the last checkpoint"
            ) from error
