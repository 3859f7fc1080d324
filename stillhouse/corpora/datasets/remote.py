"""What data sets share: the files that they need from elsewhere, and a check of their languages."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from stillhouse.corpora.lines import Pair
from stillhouse.corpora.readers import align, read_text
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError
from stillhouse.text.languages import base_language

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


@dataclass(frozen=True)
class Address:
    """One of the places where a remote may be found."""

    url: str
    in_tar: bool = False  # the URL is that of a tar archive which holds the file


def read_aligned(source: Path, target: Path, encoding: str | None = None) -> Iterator[Pair]:
    """Each download has a folder of its own, so the two sides share no prefix."""
    return align(
        read_text(source, encoding), read_text(target, encoding), (str(source), str(target))
    )


def languages_among(origin: Origin, offered: Collection[str]) -> tuple[str, str]:
    """The corpus's two languages, as the plain codes that its data set knows them by."""
    source, target = map(base_language, origin.languages)
    if source == target or source not in offered or target not in offered:
        raise UserError(
            f"`languages` is [{', '.join(origin.languages)}], but the data set {origin.dataset} "
            f"has two of: {', '.join(offered)}."
        )
    return source, target
