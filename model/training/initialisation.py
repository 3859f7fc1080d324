"""The weights that a training starts from: new ones, or a parent's."""

import copy
from dataclasses import asdict
from itertools import starmap

import torch

from ..settings import Architecture
from ..transformer import Transformer


def initial_model(
    architecture: Architecture, sizes: tuple[int, int], seed: int, parent: Transformer | None
) -> Transformer:
    if parent is None:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return Transformer(architecture, *sizes)
    parent_sizes = len(parent.source_embedding), len(parent.target_embedding)
    allowed = all(starmap(parent.architecture.allows, asdict(architecture).items()))
    if parent_sizes != tuple(sizes) or not allowed:
        raise ValueError(
            f"the parent is {parent.architecture} with dictionaries of {parent_sizes}: "
            "a model that starts from it needs the same, or fewer layers"
        )
    model = copy.deepcopy(parent).to("cpu", torch.float32)
    model.architecture = architecture
    model.encoder.prune(architecture.encoder_layers)
    model.decoder.prune(architecture.decoder_layers)
    return model
