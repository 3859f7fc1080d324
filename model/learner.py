"""One update of a model: gradients from a working copy, applied to the float32 weights."""

import copy
from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor

from .batching import Batch
from .dropout import SeededDropout
from .flat import FlatWeights
from .graphs import on_device
from .hardware import compute_dtype
from .loss import output_loss
from .optimizers import Optimizer
from .permutation import natural_order
from .settings import Training, Variation
from .transformer import Transformer


class Learner:
    """The working copy holds the layers in the compute precision, and in the update's order.

    So the order is data: the copy always runs first layer to last, and one CUDA graph serves
    every variation. Embeddings are not copied, since their gradients are long sums.
    """

    def __init__(
        self,
        model: Transformer,
        settings: Training,
        seed: int,
        most_tokens: int,
        device: torch.device,
    ) -> None:
        dtype = compute_dtype(device, settings.precision)
        self.model, self.device, self.smoothing = model, device, settings.label_smoothing
        self.embeddings = list(model.parameters(recurse=False))
        self.working = copy.deepcopy(model, {id(weight): weight for weight in self.embeddings})
        for stack in self.working.encoder, self.working.decoder:
            stack.to(device, dtype)
        self.weights = FlatWeights(model, device)
        self.optimizer = Optimizer(self.weights, settings, dtype)
        largest = most_tokens * model.architecture.width
        self.dropout = SeededDropout(settings.dropout, seed, largest, device, dtype)
        self.copies = _stack_weights(self.working, natural_order(model.architecture))
        self._differentiate = on_device(self._loss_and_gradients, device)
        self._step = on_device(self._step_optimizer, device)

    def state(self) -> dict[str, Tensor]:
        return {"weights": self.weights.values, **self.optimizer.state()}

    def accumulate(self, batches: Mapping[int, Batch], variation: Variation) -> Tensor:
        """Sums the gradients of numbered batches into `weights.gradient`, and gives their loss."""
        originals = self._arrange(variation)
        sums = [weight.grad for weight in originals if weight.grad is not None]
        embedding_sums = [weight.grad for weight in self.embeddings if weight.grad is not None]
        total = torch.zeros((), device=self.device)
        if not batches:
            self.weights.gradient.zero_()
        for place, (number, batch) in enumerate(batches.items()):
            self.dropout.start_batch(number)
            loss, *gradients = self._differentiate(*_tensors(batch))
            gather = torch._foreach_add_ if place else torch._foreach_copy_
            gather(sums, gradients[: len(sums)])
            gather(embedding_sums, gradients[len(sums) :])
            total += loss
        return total

    def step(self, rate: float, tokens: int) -> None:
        self._step(torch.tensor([rate, tokens], dtype=torch.float32))

    @torch.no_grad()
    def dev_loss(self, batches: Iterable[Batch], variation: Variation) -> float:
        """Cross entropy per token, without dropout or smoothing."""
        self._arrange(variation)
        total, tokens = torch.zeros((), device=self.device), 0
        for batch in batches:
            source, target = (side.to(self.device) for side in _tensors(batch))
            states = self.working.states(source, target[:, :-1])
            total += output_loss(states, self.working.output_embedding, target[:, 1:], 0.0)
            tokens += batch.tokens
        return total.item() / tokens

    @torch.no_grad()
    def _arrange(self, variation: Variation) -> list[Tensor]:
        """Refreshes the working copy, and gives the weight that each of `copies` came from."""
        originals = _stack_weights(self.model, variation)
        torch._foreach_copy_(self.copies, originals)
        return originals

    def _loss_and_gradients(self, source: Tensor, target: Tensor) -> Sequence[Tensor]:
        states = self.working.states(source, target[:, :-1], dropout=self.dropout)
        loss = output_loss(states, self.working.output_embedding, target[:, 1:], self.smoothing)
        return loss.detach(), *torch.autograd.grad(loss, self.copies + self.embeddings)

    def _step_optimizer(self, rate_and_tokens: Tensor) -> Sequence[Tensor]:
        self.optimizer.step(*rate_and_tokens)
        return ()


def _stack_weights(model: Transformer, variation: Variation) -> list[Tensor]:
    modules: list[torch.nn.Module] = [model.encoder.norm, model.decoder.norm]
    modules += [model.encoder.layers[index] for index in variation.encoder]
    modules += [model.decoder.layers[index] for index in variation.decoder]
    return [weight for module in modules for weight in module.parameters()]


def _tensors(batch: Batch) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(batch.source), torch.from_numpy(batch.target)
