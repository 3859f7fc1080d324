"""The weights that a training starts from: new ones, or a parent's."""

import copy
from dataclasses import asdict
from itertools import starmap

import torch
from torch import Tensor

from ..settings import Architecture
from ..transformer import Transformer


def initial_model(
    architecture: Architecture, sizes: tuple[int, int], seed: int, parent: Transformer | None
) -> Transformer:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        child = Transformer(architecture, *sizes)
    if parent is None:
        return child
    parent_sizes = len(parent.source_embedding), len(parent.target_embedding)
    allowed = all(starmap(parent.architecture.allows, asdict(architecture).items()))
    if parent_sizes != tuple(sizes) or not allowed:
        raise ValueError(
            f"the parent is {parent.architecture} with dictionaries of {parent_sizes}: "
            "a model that starts from it needs the same, or smaller sizes"
        )
    model = copy.deepcopy(parent).to("cpu", torch.float32)
    model.encoder.prune(architecture.encoder_layers)
    model.decoder.prune(architecture.decoder_layers)
    weights = model.state_dict()
    child.load_state_dict({n: _thinned(weights[n], w.shape) for n, w in child.state_dict().items()})
    return child


def _thinned(weight: Tensor, shape: torch.Size) -> Tensor:
    """Evenly spaced rows and columns, so that all layers keep the same units of each head."""
    for dim, size in enumerate(shape):
        weight = weight.index_select(dim, torch.arange(size) * weight.shape[dim] // size)
    return weight
