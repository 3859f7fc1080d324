"""What a backend is asked for, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from stillhouse.model.settings import Search, Variation


@dataclass(frozen=True)
class Options:
    search: Search = field(default_factory=Search)
    variations: int | Sequence[int] = 1  # how many of each model, or their positions in its list
    languages: Sequence[str] | None = None
    domain: str | None = None
    any_domain: bool = False  # a model that lacks the domain uses its first with those languages
    device: str = "auto"
    threads: int | None = None
    batch_size: int | None = None


@dataclass(frozen=True)
class Translation:
    text: str
    score: float  # log-probability over the length penalty; for a line in segments, their mean
    tokens: list[str]  # before detokenising


@dataclass(frozen=True)
class Description:
    hardware: str
    parameters: int
    bytes: int
    variations: list[list[Variation]]  # for each model


class Backend(Protocol):
    """It may also have `lexicons`: a `text.lexicon.Lexicon` for each of its two languages."""

    languages: tuple[str, str]
    options: Options
    classic: bool  # its tokens are those of the published preparations, and are scored as they are

    def translate(self, texts: Sequence[str], n_best: int) -> list[list[Translation]]:
        """Up to `n_best` translations of each text, best first. A text may have any length."""

    def describe(self) -> Description: ...
