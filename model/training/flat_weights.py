"""A model's weights as one vector, so that optimising, averaging and saving are a few big steps."""

from collections import defaultdict

import torch
from torch import Tensor, nn


class FlatWeights:
    """Moves the parameters into `values`, and gives each a `.grad` at its place in `gradient`.

    The layers' matrices come first, equal shapes side by side, so each shape is one batch.
    """

    def __init__(self, model: nn.Module, device: torch.device) -> None:
        by_shape = defaultdict(list)
        for module in model.modules():
            if isinstance(module, nn.Linear):
                by_shape[module.weight.shape].append(module.weight)
        matrices = [matrix for group in by_shape.values() for matrix in group]
        taken = set(matrices)
        parameters = matrices + [weight for weight in model.parameters() if weight not in taken]

        self.batch_shapes = [torch.Size([len(group), *shape]) for shape, group in by_shape.items()]
        self.matrix_size = sum(shape.numel() for shape in self.batch_shapes)
        self.values = torch.cat([weight.detach().flatten() for weight in parameters]).to(device)
        self.gradient = torch.zeros_like(self.values)
        sizes = [weight.numel() for weight in parameters]
        for weight, values, gradient in zip(
            parameters, self.values.split(sizes), self.gradient.split(sizes), strict=True
        ):
            weight.data = values.view(weight.shape)
            weight.grad = gradient.view(weight.shape)

    def matrices(self, vector: Tensor) -> list[Tensor]:
        """Views [matrices, rows, columns] onto a vector that is laid out like `values`."""
        parts = vector[: self.matrix_size].split([shape.numel() for shape in self.batch_shapes])
        return [part.view(shape) for part, shape in zip(parts, self.batch_shapes, strict=True)]
