"""One update of a model: gradients from working copies, applied to the float32 weights."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice

import torch
from torch import Tensor

from ..permutation import natural_order
from ..runtime.cuda_graphs import on_device
from ..runtime.devices import compute_dtype
from ..settings import Variation
from ..transformer import Transformer
from .batching import Batch
from .dropout import SeededDropout
from .flat_weights import FlatWeights
from .loss import output_loss
from .optimizers import Optimizer
from .resolved import ResolvedTraining

STAGING_DEVICES = {"cuda"}


class Learner:
    """Each pass over a batch has a working copy: the layers in the compute precision, and in the
    order of that pass. There are two passes with a consistency loss, and otherwise one.

    So the order is data: a copy always runs first layer to last, and one CUDA graph serves
    every variation. Embeddings are not copied, since their gradients are long sums.
    """

    def __init__(
        self,
        model: Transformer,
        settings: ResolvedTraining,
        seed: int,
        most_tokens: int,
        device: torch.device,
    ) -> None:
        dtype = compute_dtype(device, settings.precision)
        self.model, self.device, self.settings = model, device, settings
        self.embeddings = list(model.parameters(recurse=False))
        self.passes = [
            _working_copy(model, device, dtype) for _ in range(2 if settings.consistency else 1)
        ]
        self.weights = FlatWeights(model, device)
        self.optimizer = Optimizer(self.weights, settings, dtype)
        largest = most_tokens * model.architecture.width
        self.dropout = SeededDropout(settings.dropout, seed, largest, device, dtype)
        natural = natural_order(model.architecture)
        self.copies = [_stack_weights(working, natural) for working in self.passes]
        # On CUDA, a list is added in one kernel only if the dtypes agree, while one kernel can
        # copy a list to another dtype. So layers' gradients are added through float32 buffers.
        staged = device.type in STAGING_DEVICES and dtype != torch.float32
        self._staging = [torch.empty_like(w, dtype=torch.float32) for w in self.copies[0] if staged]
        self._differentiate = on_device(self._loss_and_gradients, device)
        self._step = on_device(self._step_optimizer, device)

    def state(self) -> dict[str, Tensor]:
        return {"weights": self.weights.values, **self.optimizer.state()}

    def accumulate(self, batches: Mapping[int, Batch], variations: Sequence[Variation]) -> Tensor:
        """Sums the gradients of numbered batches into `weights.gradient`, and gives their loss.

        Each pass has its own variation.
        """
        groups: list[Sequence[Tensor]] = [self.embeddings]
        groups += map(self._arrange, self.copies, variations)
        sums = [[weight.grad for weight in group if weight.grad is not None] for group in groups]
        total = torch.zeros((), device=self.device)
        if not batches:
            self.weights.gradient.zero_()
        for place, (number, batch) in enumerate(batches.items()):
            self.dropout.start_batch(number)
            loss, *gradients = self._differentiate(*_tensors(batch))
            remaining = iter(gradients)
            for index, group in enumerate(sums):
                addends = list(islice(remaining, len(group)))
                if not place and index <= 1:
                    # The first gradient of a weight replaces its sum, which saves zeroing it.
                    torch._foreach_copy_(group, addends)
                elif index and self._staging:
                    torch._foreach_copy_(self._staging, addends)
                    torch._foreach_add_(group, self._staging)
                else:
                    torch._foreach_add_(group, addends)
            total += loss
        return total

    def step(self, rate: float, tokens: int) -> None:
        self._step(torch.tensor([rate, tokens], dtype=torch.float32))

    @torch.no_grad()
    def dev_loss(self, batches: Iterable[Batch], variation: Variation) -> float:
        """Cross entropy per token, without dropout or smoothing."""
        self._arrange(self.copies[0], variation)
        total, tokens = torch.zeros((), device=self.device), 0
        for batch in batches:
            source, target = (side.to(self.device) for side in _tensors(batch))
            states = self.passes[0].states(source, target[:, :-1])
            total += output_loss([states], self.model.output_embedding, target[:, 1:], 0.0)
            tokens += batch.tokens
        return total.item() / tokens

    @torch.no_grad()
    def _arrange(self, copies: list[Tensor], variation: Variation) -> list[Tensor]:
        """Refreshes a working copy, and gives the weight that each of `copies` came from."""
        originals = _stack_weights(self.model, variation)
        torch._foreach_copy_(copies, originals)
        return originals

    def _loss_and_gradients(self, source: Tensor, target: Tensor) -> Sequence[Tensor]:
        loss = output_loss(
            [each.states(source, target[:, :-1], dropout=self.dropout) for each in self.passes],
            self.model.output_embedding,
            target[:, 1:],
            self.settings.label_smoothing,
            self.settings.consistency,
        )
        weights = list(chain(self.embeddings, *self.copies))
        return loss.detach(), *torch.autograd.grad(loss, weights)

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
