"""Read-only copies of a Transformer's parts, laid out for search.

Each takes and gives [members, rows, features], so that one call serves many members.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..transformer import Layer

# Probabilities are padded to a multiple of this, for `beam.best_extensions`.
BLOCKS = 128


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    @property
    def has_onednn(self) -> bool:
        return self.device.type == "cpu" and torch.backends.mkldnn.is_available()

    @property
    def attention_dtype(self) -> torch.dtype:
        # On a CPU, bf16 products this small lose more to repacking than they gain.
        return torch.float32 if self.device.type == "cpu" else self.dtype

    def copy(self, weight: Tensor) -> Tensor:
        return weight.detach().to(self.device, self.dtype, copy=True)

    def stack(self, weights: Sequence[Tensor]) -> Tensor:
        return torch.stack([self.copy(weight) for weight in weights])


class StackedLinear:
    def __init__(self, parts: Sequence[nn.Linear], hardware: Hardware) -> None:
        self.weight = hardware.stack([part.weight.T for part in parts])
        self.bias = hardware.stack([part.bias[None] for part in parts])

    def __call__(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x, self.weight)

    def relu(self, x: Tensor) -> Tensor:
        return self(x).relu_()

    def add(self, x: Tensor, residual: Tensor) -> Tensor:
        return self(x).add_(residual)


class PackedLinear:
    """One member's weights, packed once for oneDNN, which also fuses the step after the product."""

    def __init__(self, weight: Tensor, bias: Tensor, hardware: Hardware) -> None:
        self.weight = torch.ops.mkldnn._reorder_linear_weight(hardware.copy(weight), 256)
        self.bias = hardware.copy(bias)
        self._product = torch.ops.mkldnn._linear_pointwise

    def __call__(self, x: Tensor, then: str = "none") -> Tensor:
        return self._product.default(x, self.weight, self.bias, then, [], "")

    def relu(self, x: Tensor) -> Tensor:
        return self(x, "relu")

    def add(self, x: Tensor, residual: Tensor) -> Tensor:
        return self._product.binary(x, residual, self.weight, self.bias, "add")


def inference_linear(
    parts: Sequence[nn.Linear], hardware: Hardware
) -> StackedLinear | PackedLinear:
    if len(parts) == 1 and hardware.has_onednn:
        return PackedLinear(parts[0].weight, parts[0].bias, hardware)
    return StackedLinear(parts, hardware)


class Norm:
    def __init__(self, parts: Sequence[nn.Module], hardware: Hardware) -> None:
        shape = (len(parts), 1, -1) if len(parts) > 1 else (-1,)
        self.weight = hardware.stack([part.get_parameter("weight") for part in parts]).view(shape)
        self.bias = hardware.stack([part.get_parameter("bias") for part in parts]).view(shape)

    def __call__(self, x: Tensor) -> Tensor:
        if self.weight.dim() == 1:
            return torch.layer_norm(x, self.weight.shape, self.weight, self.bias)
        return torch.addcmul(self.bias, torch.layer_norm(x, x.shape[-1:]), self.weight)


class Block:
    """What all blocks share: a norm, a first product, and a last one onto the residual stream."""

    def __init__(self, layers: Sequence[Layer], name: str, first: str, hardware: Hardware) -> None:
        def parts(part: str) -> list:
            return [layer.get_submodule(f"{name}.{part}") for layer in layers]

        self.pre_norm = layers[0].pre_norm
        self.norm = Norm(parts("norm"), hardware)
        self.first = inference_linear(parts(first), hardware)
        self.last = inference_linear(parts("output"), hardware)

    def enter(self, x: Tensor) -> Tensor:
        return self.norm(x) if self.pre_norm else x

    def leave(self, inner: Tensor, x: Tensor) -> Tensor:
        x = self.last.add(inner, x)
        return x if self.pre_norm else self.norm(x)


class InferenceLayer:
    """The layers that the members run at one depth."""

    def __init__(self, layers: Sequence[Layer], hardware: Hardware) -> None:
        self.self_attention = Block(layers, "self_attention", "query_key_value", hardware)
        self.feed_forward = Block(layers, "feed_forward", "inner", hardware)
        if crossing := [layer.cross_attention for layer in layers if layer.cross_attention]:
            self.cross_attention = Block(layers, "cross_attention", "query", hardware)
            self.key_value = inference_linear([block.key_value for block in crossing], hardware)

    def feed(self, x: Tensor) -> Tensor:
        block = self.feed_forward
        return block.leave(block.first.relu(block.enter(x)), x)


class OutputLayer:
    """From states [rows, width] to unnormalised probabilities [rows, padded size] and totals."""

    # Far below zero, sigmoid(x) is exp(x) to float32's precision. oneDNN applies it to the product
    # before rounding and storing that: twice as fast as a softmax after it, and more exact.
    _SHIFT = 60.0
    _LARGEST_TOTAL = 1e-6

    def __init__(self, embedding: Tensor, hardware: Hardware) -> None:
        size, padding = len(embedding), -len(embedding) % BLOCKS
        # Logits whose mean is zero have the same softmax, and cannot all underflow.
        weight = functional.pad(embedding - embedding.mean(0), (0, 0, 0, padding))
        bias = functional.pad(weight.new_zeros(size), (0, padding), value=-math.inf)
        self.bias = hardware.copy(bias)
        self.size = size + padding
        self.packed = (
            PackedLinear(weight, bias - self._SHIFT, hardware) if hardware.has_onednn else None
        )
        self.weight = hardware.copy(weight)

    def __call__(self, states: Tensor) -> tuple[Tensor, Tensor]:
        if self.packed:
            probabilities = self.packed(states, "sigmoid")
            totals = probabilities.sum(1)
            if totals.max().item() < self._LARGEST_TOTAL:
                return probabilities, totals
        probabilities = functional.linear(states, self.weight, self.bias).softmax(1)
        return probabilities, probabilities.new_ones(len(probabilities))
