"""Muon and Adam over flat weights, and their schedules.

torch.optim's classes step through matrices one by one, and take seconds to import a compiler.
"""

import math
from functools import partial

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from ..runtime.workers import ALONE, Workers
from .flat_weights import FlatWeights
from .resolved import ResolvedTraining

ADAM_BETAS, ADAM_EPSILON = (0.9, 0.98), 1e-9
ADAM_WARMUP, ADAM_WARMUP_SHARE = 4000, 0.2  # updates, and the most of a short run
MUON_MOMENTUM = 0.95
MUON_ADAM_SHARE = 0.5  # of Muon's rate, for the embeddings, biases and norms that Adam trains
MUON_WARMUP, MUON_DECAY = 0.08, 0.7  # shares of the run
# Each step's odd quintic is the closest to 1 on the singular values that the step before leaves,
# starting from 0.02 to 1.02 (Amsel et al., "The Polar Express").
NEWTON_SCHULZ = (7.5738, -20.8914, 14.7576), (3.2065, -2.3608, 0.4805), (2.2230, -1.5776, 0.3975)


def learning_rate(settings: ResolvedTraining, update: int) -> float:
    """The rate of an update, counted from 1."""
    peak, warmup, updates = settings.learning_rate, settings.warmup_updates, settings.updates
    if settings.optimizer == "adam":
        usual = min(ADAM_WARMUP, math.ceil(ADAM_WARMUP_SHARE * updates))
        warmup = max(1, usual if warmup is None else warmup)
        return peak * min(update / warmup, math.sqrt(warmup / update))
    rising = update / max(1, MUON_WARMUP * updates if warmup is None else warmup)
    falling = (updates + 1 - update) / (MUON_DECAY * updates)
    return peak * min(rising, 1, falling)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Moves the singular values of each of [matrices, rows, columns] close to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT.contiguous()).mT
    x = matrices
    for step, (a, b, c) in enumerate(NEWTON_SCHULZ):
        gram = x @ x.mT
        if not step:
            # The Gram matrix's row sums bound the singular values far more tightly than a norm.
            scales = gram.abs().sum(2, keepdim=True).clamp(min=1e-30).rsqrt()
            x, gram = x * scales, gram * scales * scales.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Optimizer:
    """AdamW, from which Muon may take over the layers' matrices."""

    def __init__(
        self,
        weights: FlatWeights,
        settings: ResolvedTraining,
        dtype: torch.dtype,
        workers: Workers = ALONE,
    ) -> None:
        self.workers = workers
        self.weights, self.dtype, self.clip_norm = weights, dtype, settings.clip_norm
        self.muon = settings.optimizer == "muon"
        self.decay = settings.weight_decay
        self.adam_part = slice(weights.matrix_size if self.muon else 0, None)
        self.momentum = torch.zeros_like(weights.values)
        self.variance = torch.zeros_like(weights.values[self.adam_part])
        self.steps = weights.values.new_zeros(())

    def state(self) -> dict[str, Tensor]:
        return {"momentum": self.momentum, "variance": self.variance, "steps": self.steps}

    def step(self, rate: Tensor, tokens: Tensor) -> None:
        """Uses up a gradient that is a sum over `tokens`. Nothing here waits for the device."""
        gradient = self.weights.gradient
        if self.clip_norm:
            tokens = tokens.maximum(gradient.dot(gradient).sqrt() / self.clip_norm)
        gradient.mul_(1 / tokens)
        if self.muon:
            self.workers.each(partial(self._step_muon, rate))
            self._step_adam(rate * MUON_ADAM_SHARE, decay=0.0)
        else:
            self._step_adam(rate, self.decay)

    def _step_muon(self, rate: Tensor, worker: int) -> None:
        vectors = self.weights.values, self.weights.gradient, self.momentum
        count = self.workers.count
        for turn, batch in enumerate(zip(*map(self.weights.matrices, vectors), strict=True)):
            values, gradient, momentum = (
                x.tensor_split(count)[worker - turn % count] for x in batch
            )
            momentum.lerp_(gradient, 1 - MUON_MOMENTUM)
            direction = orthogonalise(gradient.lerp_(momentum, MUON_MOMENTUM).to(self.dtype))
            stretch = math.sqrt(max(1, values.shape[1] / values.shape[2]))
            values.mul_(1 - rate * self.decay)
            values.addcmul_(gradient.copy_(direction), rate, value=-stretch)

    def _step_adam(self, rate: Tensor, decay: float) -> None:
        adamw(
            params=[self.weights.values[self.adam_part]],
            grads=[self.weights.gradient[self.adam_part]],
            exp_avgs=[self.momentum[self.adam_part]],
            exp_avg_sqs=[self.variance],
            max_exp_avg_sqs=[],
            state_steps=[self.steps],
            fused=True,
            amsgrad=False,
            beta1=ADAM_BETAS[0],
            beta2=ADAM_BETAS[1],
            lr=rate,
            weight_decay=decay,
            eps=ADAM_EPSILON,
            maximize=False,
        )
