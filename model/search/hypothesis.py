"""What a search returns, and the rules on length that it shares with exported models."""

from dataclasses import dataclass

from ..settings import Search

TOP_K = 10  # a sample takes each token from this many likeliest ones


@dataclass(frozen=True)
class Hypothesis:
    ids: list[int]  # without END
    score: float  # the log-probability, END included, divided by the length penalty


def length_limit(source_length: int) -> int:
    """The most ids in a translation. It stops a model that repeats itself."""
    return 3 * source_length + 10


def length_penalty(length: int, settings: Search) -> float:
    """What the log-probability of `length` tokens, END included, is divided by."""
    base = length if settings.length_penalty == "power" else (5 + length) / 6
    return base**settings.alpha
