"""A file that a corpus needs from elsewhere."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from stillhouse.corpora.lines import Pair
from stillhouse.corpora.readers import align, read_text

Splits = dict[str, Iterable[Pair]]


@dataclass(frozen=True)
class Remote:
    dataset: str  # the folder of a mirror that holds it
    name: str
    url: str | None  # None where only the user can supply it
    sha256: str | None

    @property
    def advice(self) -> str:
        return (
            f"Put a copy at DIR/{self.dataset}/{self.name} and set STILLHOUSE_MIRROR=DIR, or give "
            f"the corpus `copies: {{{self.name}: PATH}}`."
        )


def read_aligned(source: Path, target: Path, encoding: str | None = None) -> Iterator[Pair]:
    """Each download has a folder of its own, so the two sides share no prefix."""
    return align(
        read_text(source, encoding), read_text(target, encoding), (str(source), str(target))
    )
