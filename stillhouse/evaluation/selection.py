"""The metric that picks checkpoints, teachers and winners: BLEU, unless it means little there."""

from collections.abc import Iterable

from stillhouse.model.settings import LEAST_BLEU

LEAST_TOKENS = 4  # the length of BLEU's longest n-grams
TOO_LOW = f"no BLEU reaches {LEAST_BLEU}"
TOO_SHORT = f"most references have fewer than {LEAST_TOKENS} tokens"


def why_not_bleu(bleu: Iterable[float], reference_length: float) -> str | None:
    if reference_length < LEAST_TOKENS:
        return TOO_SHORT
    return TOO_LOW if max(bleu) < LEAST_BLEU else None
