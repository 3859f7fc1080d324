"""The output layer and label-smoothed cross entropy as one step."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..runtime.products import product
from ..sequences import PAD

# Logits held at once. A CPU wants them in its cache; a GPU wants few, large kernels.
CHUNK_LOGITS = {"cpu": 1 << 22, "cuda": 1 << 27}
# A GPU's fastest products need rows of logits that are a multiple of this.
ALIGNMENT = {"cpu": 1, "cuda": 64}


class SoftTargets(NamedTuple):
    """A teacher's output layer and what it reads, for the same labels."""

    states: Tensor
    embedding: Tensor
    share: float  # of each target; the label has the rest


def output_loss(
    passes: Sequence[Tensor],
    embedding: Tensor,
    labels: Tensor,
    smoothing: float,
    consistency: float | None = None,
    soft: SoftTargets | None = None,
) -> Tensor:
    """The cross entropy of each pass's `states @ embedding.T`, summed over the labels that are not
    padding, and averaged over the passes.

    With `consistency`, each of two passes also learns the other's probabilities, at that weight.
    This and `soft` show in the gradient alone, so that losses compare with and without them.

    Products have the precision of the states; sums have that of `embedding`.
    """
    assert len(passes) == (2 if consistency else 1)
    states = torch.stack(list(passes), dim=-2).flatten(0, -2)  # a token's passes are neighbours
    labels = labels[..., None].expand(*labels.shape, len(passes)).flatten()
    learning = torch.is_grad_enabled()
    if soft:
        repeated = soft.states.flatten(0, -2)[:, None].expand(-1, len(passes), -1)
        soft = soft._replace(states=repeated.flatten(0, 1))
    loss = _OutputLoss.apply(states, embedding, labels, smoothing, consistency, soft, learning)
    return loss / len(passes)


class _OutputLoss(torch.autograd.Function):
    """Takes each chunk's gradient on the spot, so that the softmax is the only pass over logits.

    Smoothing needs only the mean logit, which is the product with the mean embedding.
    """

    @staticmethod
    def forward(
        context: Any,
        states: Tensor,  # [tokens, width]
        embedding: Tensor,  # [vocabulary, width]
        labels: Tensor,  # [tokens]
        smoothing: float,
        consistency: float | None,
        soft: SoftTargets | None,
        learning: bool,
    ) -> Tensor:
        labels = labels[:, None]
        real, hard = labels != PAD, 1 - soft.share if soft else 1
        states = states * real
        size, weight = len(embedding), embedding.to(states.dtype)
        if padding := -size % ALIGNMENT[states.device.type]:
            weight = functional.pad(weight, (0, 0, 0, padding))
        label_logit = states.new_empty(labels.shape)
        label_probability = torch.empty_like(label_logit)
        if learning:
            states_gradient = torch.empty_like(states)
            spread = states.sum(0, dtype=embedding.dtype) * (-hard * smoothing / size)
            embedding_gradient = spread.expand_as(embedding).clone()

        rows = max(64, CHUNK_LOGITS[states.device.type] // len(weight) // 64 * 64)
        row_numbers = torch.arange(len(labels), device=labels.device)[:, None]
        for chunk in (slice(start, start + rows) for start in range(0, len(states), rows)):
            logits = product(states[chunk], weight.T)
            logits[:, size:] = -math.inf
            # Indexing, because scatter would copy all the bf16 logits to float32 and back.
            at_label = row_numbers[: len(logits)], labels[chunk]
            label_logit[chunk] = logits[at_label]
            logit_gradients = torch.softmax(logits, 1, out=logits)  # so far, the probabilities
            label_probability[chunk] = logit_gradients[at_label]
            if learning:
                if consistency:
                    gap = logit_gradients[0::2] - logit_gradients[1::2]
                    logit_gradients[0::2].add_(gap, alpha=consistency)
                    logit_gradients[1::2].sub_(gap, alpha=consistency)
                if soft:
                    taught = product(soft.states[chunk], soft.embedding.T).softmax(1)
                    logit_gradients[:, :size].sub_(taught, alpha=soft.share)
                logit_gradients[at_label] -= hard * (1 - smoothing)
                states_gradient[chunk] = product(logit_gradients, weight)
                embedding_gradient += product(logit_gradients.T, states[chunk])[:size]

        mean_embedding = embedding.new_full((size,), 1 / size) @ embedding
        if learning:
            states_gradient.sub_(mean_embedding.to(states.dtype), alpha=hard * smoothing).mul_(real)
            context.save_for_backward(states_gradient, embedding_gradient)
        # The floor caps a token's reported loss at 87. Its gradient is exact regardless.
        negative_log_likelihood = (
            -label_probability.float().clamp(min=torch.finfo(torch.float32).tiny).log()
        )
        mean_logit = states.to(embedding.dtype) @ mean_embedding[:, None]
        return ((negative_log_likelihood + smoothing * (label_logit - mean_logit)) * real).sum()

    @staticmethod
    def backward(context: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        states_gradient, embedding_gradient = context.saved_tensors
        return states_gradient * scale, embedding_gradient * scale, *[None] * 5
