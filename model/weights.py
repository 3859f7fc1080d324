"""A model's weights on disk: safetensors, float32, with tied weights stored once."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from .settings import Architecture
from .transformer import Transformer


def save_weights(model: Transformer, path: Path) -> None:
    tensors = {
        name: weight.detach().to("cpu", torch.float32, copy=True)
        for name, weight in model.named_parameters()
    }
    path.write_bytes(save(tensors))


def load_weights(
    architecture: Architecture, source_size: int, target_size: int, path: Path
) -> Transformer:
    try:
        tensors = load_file(path)
    except (SafetensorError, OSError) as error:
        raise ValueError(f"{path} is missing or damaged ({error})") from error
    model = Transformer(architecture, source_size, target_size)
    weights = dict(model.named_parameters())
    for name in sorted(weights.keys() | tensors.keys()):
        if name not in weights or name not in tensors or weights[name].shape != tensors[name].shape:
            raise ValueError(f"{path} does not fit the model's settings and vocabulary, at {name}")
        if not tensors[name].sum().isfinite():
            raise ValueError(f"{path} is damaged: {name} holds values that are not numbers")
        weights[name].data.copy_(tensors[name])
    return model
