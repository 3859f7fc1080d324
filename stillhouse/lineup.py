"""Which models, variations and direction translate, and the searcher that runs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import eq
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from stillhouse.errors import UserError
from stillhouse.folder import (
    Direction,
    ModelSettings,
    check_same_vocabulary,
    load_transformer,
    open_folder,
)
from stillhouse.model import permutation
from stillhouse.model.hypothesis import Hypothesis
from stillhouse.model.settings import Search, Variation
from stillhouse.text.languages import base_language, variety
from stillhouse.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    import torch

MOST_VARIATIONS = 1000


class AnySearcher(Protocol):
    settings: Search

    @property
    def hardware(self) -> str: ...

    def search(
        self, sources: Sequence[Sequence[int]], n_best: int = 1, batch_size: int | None = None
    ) -> list[list[Hypothesis]]: ...


@dataclass(frozen=True)
class Entry:
    """One checked model folder, and how it is to be used."""

    folder: Path
    settings: ModelSettings
    vocabulary: Vocabulary
    direction: Direction
    variations: list[Variation]

    @property
    def tags(self) -> tuple[int, ...]:
        return self.vocabulary.tag_ids(self.direction.tags)


def line_up(
    folders: Sequence[Path],
    variations: int | Sequence[int],
    languages: Sequence[str] | None,
    domain: str | None,
    *,
    any_domain: bool = False,
) -> list[Entry]:
    """With `any_domain`, a model that lacks the domain uses its first with those languages."""
    if not folders:
        raise UserError("Name at least one model folder.")
    opened = [open_folder(folder) for folder in folders]
    check_same_vocabulary(folders, [settings for settings, _ in opened])
    entries = []
    for folder, (settings, vocabulary) in zip(folders, opened, strict=True):
        direction = _direction(folder, settings, languages, domain, any_domain)
        languages = direction.languages  # the first model decides for the others
        chosen = choose_variations(folder, settings, variations)
        entries.append(Entry(folder, settings, vocabulary, direction, chosen))
    return entries


def choose_variations(
    folder: Path, settings: ModelSettings, wanted: int | Sequence[int]
) -> list[Variation]:
    """The model's first `wanted` variations, or those at these positions in its list."""
    positions = range(min(wanted, MOST_VARIATIONS + 1)) if isinstance(wanted, int) else wanted
    if not positions or not 0 <= min(positions) <= max(positions) < MOST_VARIATIONS:
        raise UserError(f"Ask for 1 to {MOST_VARIATIONS:,} variations; positions count from 0.")
    if settings.export:
        if max(positions) > 0:
            raise UserError(
                f"{folder} is an export, which holds one variation. "
                "For an ensemble, name the model folder that it was made from."
            )
        return [settings.export.variation]
    try:
        listed = permutation.variations(
            settings.permutation, settings.architecture, settings.seed, max(positions) + 1
        )
    except ValueError as error:
        raise UserError(f"{folder}: {error}.") from None
    return [listed[position] for position in positions]


def load_searcher(
    entries: Sequence[Entry], search: Search, device: str, threads: int | None
) -> AnySearcher:
    first = entries[0]
    if first.settings.export and len(entries) == 1:
        from stillhouse.exported import ExportedSearcher

        return ExportedSearcher(first, search, device, threads)
    from stillhouse.model.search import Member, Searcher

    found = _torch_device(device)
    members = []
    for entry in entries:
        model = load_transformer(entry.folder, entry.settings, entry.vocabulary)
        members += [Member(model, variation, entry.tags) for variation in entry.variations]
    return Searcher(members, search, found, banned=first.vocabulary.tag_ids(), threads=threads)


def _torch_device(name: str) -> "torch.device":
    import torch

    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UserError(
            f"There is no {name}: torch sees {torch.cuda.device_count()} GPUs. Use the device cpu."
        )
    return device


def _direction(
    folder: Path,
    settings: ModelSettings,
    languages: Sequence[str] | None,
    domain: str | None,
    any_domain: bool,
) -> Direction:
    fitting = list(settings.directions)
    if languages:
        # `pt` may stand for `pt-BR`, or the other way round, but `pt-PT` never does.
        same = [each for each in fitting if _fits(each, languages, eq)]
        fitting = same or [each for each in fitting if _fits(each, languages, _nested)]
    in_domain = [each for each in fitting if domain in (None, each.domain)]
    if chosen := in_domain or (fitting if any_domain else []):
        return chosen[0]
    known = ", ".join(_describe(each.languages, each.domain) for each in settings.directions)
    raise UserError(f"{folder} does not translate {_describe(languages, domain)}, only {known}.")


def _fits(direction: Direction, languages: Sequence[str], rule: Callable[[set, set], bool]) -> bool:
    """Whether the languages are the direction's, with varieties that agree by the rule."""
    return len(languages) == 2 and all(
        base_language(ours) == base_language(theirs) and rule(variety(ours), variety(theirs))
        for ours, theirs in zip(direction.languages, languages, strict=True)
    )


def _nested(first: set, second: set) -> bool:
    return first <= second or second <= first


def _describe(languages: Sequence[str] | None, domain: str | None) -> str:
    return " ".join(
        [" to ".join(languages or ()), f"in the domain {domain}" if domain else ""]
    ).strip()
