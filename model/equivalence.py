"""`transformer.py` defines a layer. Search and export have faster forms, which must agree."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from .sequences import END, START
from .settings import Architecture
from .transformer import Transformer

SIZE, SOURCE, TARGET = 12, [5, 9, 4, 11], [7, 4, 10, 6, 8]


@torch.no_grad()
def check_equivalence(
    architecture: Architecture, where: str, fast_form: Callable[[Transformer], Tensor]
) -> None:
    """`fast_form` gives the log-probability of each token of TARGET, given SOURCE.

    It gets a miniature of the architecture, whose large random weights make any difference show.
    """
    small = replace(architecture, encoder_layers=2, decoder_layers=2, width=16, heads=2)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        model = Transformer(replace(small, feed_forward=16), SIZE, SIZE).eval()
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight), alpha=0.2)
    logits = model(torch.tensor([[*SOURCE, END]]), torch.tensor([[START, *TARGET[:-1]]]))
    expected = logits[0].log_softmax(1)[range(len(TARGET)), TARGET]
    if not torch.allclose(fast_form(model), expected, rtol=0, atol=2e-4):
        raise ValueError(
            f"{where} computes another network than model/transformer.py defines, so it would "
            "translate wrongly. Make the same change to the layers in both."
        )
