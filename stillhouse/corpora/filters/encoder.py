"""How alike a multilingual sentence encoder finds the two sides of each pair."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from stillhouse.corpora.filters.decoys import ranks_among
from stillhouse.corpora.lines import Pair
from stillhouse.errors import UserError
from stillhouse.files import user_path

RANKS = "ranks.npy"
_BLOCK = 20_000  # pairs whose vectors are held at once


def encoder_ranks(pairs: Iterator[Pair], name: str, device: str, threads: int) -> np.ndarray:
    """For each pair, the share of decoys whose cosine is lower."""
    try:
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    except ImportError:
        raise UserError("`cleaning.encoder` needs `pip install '.[encoder]'`.") from None
    disable_progress_bar()
    torch.set_num_threads(threads)
    try:
        model = SentenceTransformer(str(user_path(name)), device=device)
    except (OSError, ValueError) as error:
        raise UserError(
            f"`cleaning.encoder`: {name} cannot be loaded. Name a sentence-transformers model on "
            f"the Hugging Face Hub, or its folder. ({error})"
        ) from None
    generator, scores, decoys = np.random.RandomState(1), [], []
    while block := list(islice(pairs, _BLOCK)):
        sources, targets = (
            model.encode(list(side), normalize_embeddings=True, show_progress_bar=False)
            for side in zip(*block, strict=True)
        )
        scores.append((sources * targets).sum(1))
        for _ in range(_BLOCK // len(block)):
            order = generator.permutation(len(block))
            decoys.append((sources[order] * targets[np.roll(order, 1)]).sum(1))
    return ranks_among(np.concatenate(scores), np.concatenate(decoys)).astype("f4")
