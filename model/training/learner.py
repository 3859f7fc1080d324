"""One update of a model: gradients from a working copy, applied to the float32 weights."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ..permutation import natural_order
from ..runtime.cuda_graphs import on_device
from ..runtime.devices import compute_dtype
from ..runtime.workers import ALONE, Workers
from ..settings import Variation
from ..transformer import Dropout, Transformer
from .batching import Batch
from .dropout import SeededDropout
from .flat_weights import FlatWeights
from .loss import SoftTargets, output_loss
from .optimizers import Optimizer
from .resolved import ResolvedTraining

STAGING_DEVICES = {"cuda"}


class Learner:
    """Batches run through a working copy: the layers in the compute precision, and in the order
    of the update.

    So the order is data: the copy always runs first layer to last, and one CUDA graph serves
    every variation. Embeddings are not copied, since their gradients are long sums.
    """

    def __init__(
        self,
        model: Transformer,
        settings: ResolvedTraining,
        seed: int,
        most_tokens: int,
        device: torch.device,
        workers: Workers = ALONE,
        parent: Transformer | None = None,
    ) -> None:
        dtype = compute_dtype(device, settings.precision)
        self.model, self.device, self.settings, self.workers = model, device, settings, workers
        self.embeddings = list(model.parameters(recurse=False))
        self.working = _working_copy(model, device, dtype)
        teacher = parent if settings.soft_targets else None
        self.teacher = teacher and copy.deepcopy(teacher).to(device, dtype)
        self.weights = FlatWeights(model, device)
        self.optimizer = Optimizer(self.weights, settings, dtype, workers)
        largest = settings.passes * most_tokens * model.architecture.width
        self.dropout = SeededDropout(settings.dropout, seed, largest, device, dtype)
        self.copies = _stack_weights(self.working, natural_order(model.architecture))
        # On CUDA, a list is added in one kernel only if the dtypes agree, while one kernel can
        # copy a list to another dtype. So layers' gradients are added through float32 buffers.
        staged = device.type in STAGING_DEVICES and dtype != torch.float32
        self._staging = [torch.empty_like(w, dtype=torch.float32) for w in self.copies if staged]
        self._differentiate = on_device(partial(self._loss_and_gradients, self.dropout), device)
        self._step = on_device(self._step_optimizer, device)

    def state(self) -> dict[str, Tensor]:
        return {"weights": self.weights.values, **self.optimizer.state()}

    def accumulate(self, batches: Mapping[int, Batch], variation: Variation) -> Tensor:
        """Sums the gradients of numbered batches into `weights.gradient`, and gives their loss."""
        sums: list[Any] = [w.grad for w in (*self.embeddings, *self._arrange(variation))]
        total = torch.zeros((), device=self.device)
        if not batches:
            self.weights.gradient.zero_()
        for place, (number, batch) in enumerate(batches.items()):
            shares = list(filter(None, self.workers.each(partial(self._share, number, batch))))
            self.workers.each(partial(self._add, sums, [list(s[1:]) for s in shares], not place))
            total += sum(each[0] for each in shares)
        return total

    def step(self, rate: float, tokens: int) -> None:
        self._step(torch.tensor([rate, tokens], dtype=torch.float32))

    def dev_loss(self, batches: Iterable[Batch], variation: Variation) -> float:
        """Cross entropy per token, without dropout or smoothing."""
        self._arrange(variation)
        listed = list(batches)

        @torch.no_grad()
        def loss_of_share(worker: int) -> float:
            total = torch.zeros((), device=self.device)
            for batch in listed[worker :: self.workers.count]:
                source, target = (side.to(self.device) for side in _tensors(batch))
                states = self.working.states(source, target[:, :-1])
                total += output_loss([states], self.model.output_embedding, target[:, 1:], 0.0)
            return total.item()

        return sum(self.workers.each(loss_of_share)) / sum(batch.tokens for batch in listed)

    @torch.no_grad()
    def _arrange(self, variation: Variation) -> list[Tensor]:
        """Refreshes the working copy, and gives the weight that each of `copies` came from."""
        originals = _stack_weights(self.model, variation)
        torch._foreach_copy_(self.copies, originals)
        return originals

    def _share(self, number: int, batch: Batch, worker: int) -> Sequence[Tensor]:
        """The loss and the gradients of one worker's rows, or nothing if it has none."""
        if self.workers.count == 1:
            self.dropout.start_batch(number)
            return self._differentiate(*_tensors(batch))
        first, last = (len(batch.source) * n // self.workers.count for n in (worker, worker + 1))
        if first == last:
            return ()
        dropout = self.dropout.from_row(number, first * self.settings.passes)
        return self._loss_and_gradients(dropout, *(side[first:last] for side in _tensors(batch)))

    def _add(
        self, sums: list[Tensor], shares: list[list[Tensor]], replace: bool, worker: int
    ) -> None:
        """The first gradient of a weight replaces its sum, which saves zeroing it."""
        layers, count = len(self.embeddings), self.workers.count
        for own in slice(worker, layers, count), slice(layers + worker, None, count):
            for place, gradients in enumerate(shares if sums[own] else ()):
                if replace and not place:
                    torch._foreach_copy_(sums[own], gradients[own])
                elif own.stop is None and self._staging:
                    torch._foreach_copy_(self._staging, gradients[own])
                    torch._foreach_add_(sums[own], self._staging)
                else:
                    torch._foreach_add_(sums[own], gradients[own])

    def _loss_and_gradients(
        self, dropout: Dropout, source: Tensor, target: Tensor
    ) -> Sequence[Tensor]:
        passes = self.settings.passes  # they run as one batch, in which each pair is there twice
        inputs = (side[:, None].expand(-1, passes, -1).flatten(0, 1) for side in (source, target))
        sources, targets = inputs
        states = self.working.states(sources, targets[:, :-1], dropout=dropout)
        loss = output_loss(
            states.unflatten(0, (-1, passes)).unbind(1),
            self.model.output_embedding,
            target[:, 1:],
            self.settings.label_smoothing,
            self.settings.consistency,
            self._soft_targets(source, target[:, :-1]),
        )
        return loss.detach(), *torch.autograd.grad(loss, [*self.embeddings, *self.copies])

    @torch.no_grad()
    def _soft_targets(self, source: Tensor, target: Tensor) -> SoftTargets | None:
        if not (self.teacher and self.settings.soft_targets):
            return None
        states = self.teacher.states(source, target)
        return SoftTargets(states, self.teacher.output_embedding, self.settings.soft_targets)

    def _step_optimizer(self, rate_and_tokens: Tensor) -> Sequence[Tensor]:
        self.optimizer.step(*rate_and_tokens)
        return ()


def _working_copy(model: Transformer, device: torch.device, dtype: torch.dtype) -> Transformer:
    working = copy.deepcopy(model, {id(each): each for each in model.parameters(recurse=False)})
    for stack in working.encoder, working.decoder:
        stack.to(device, dtype)
    return working


def _stack_weights(model: Transformer, variation: Variation) -> list[Tensor]:
    modules: list[torch.nn.Module] = [model.encoder.norm, model.decoder.norm]
    modules += [model.encoder.layers[index] for index in variation.encoder]
    modules += [model.decoder.layers[index] for index in variation.decoder]
    return [weight for module in modules for weight in module.parameters()]


def _tensors(batch: Batch) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(batch.source), torch.from_numpy(batch.target)
