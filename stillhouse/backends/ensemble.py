"""An ensemble's members: which models translate, in which direction and with which variations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import prod
from operator import eq
from pathlib import Path

from safetensors import safe_open

from stillhouse.backends.folder import WEIGHTS, Direction, ModelSettings, open_folder
from stillhouse.backends.protocol import Options
from stillhouse.errors import UserError
from stillhouse.model import permutation
from stillhouse.model.settings import Variation
from stillhouse.text.languages import base_language, variety
from stillhouse.text.vocabulary import Vocabulary

MOST_VARIATIONS = 1000

Languages = tuple[str, str]


@dataclass(frozen=True)
class MemberModel:
    """One checked model folder, and how it is to be used."""

    folder: Path
    settings: ModelSettings
    vocabulary: Vocabulary
    direction: Direction
    variations: list[Variation]

    @property
    def tags(self) -> tuple[int, ...]:
        return self.vocabulary.tag_ids(self.direction.tags)

    @property
    def parameters(self) -> int:
        if self.settings.export:
            return self.settings.export.parameters
        with safe_open(self.folder / WEIGHTS, "numpy") as weights:
            names = weights.keys()
            return sum(prod(weights.get_slice(name).get_shape()) for name in names)

    @property
    def bytes(self) -> int:
        return sum((self.folder / name).stat().st_size for name in self.settings.checksums)


def open_ensemble(folders: Sequence[Path], options: Options) -> list[MemberModel]:
    opened = [open_folder(folder) for folder in folders]
    members = []
    for folder, (settings, vocabulary) in zip(folders, opened, strict=True):
        if settings.vocabulary_digest != opened[0][0].vocabulary_digest:
            raise UserError(
                f"{folders[0]} and {folder} have different vocabularies, so they cannot translate "
                "together. Train an ensemble's models on the same corpora and text settings."
            )
        direction = _direction(folder, settings, options)
        options = replace(options, languages=direction.languages)  # the first model decides
        chosen = choose_variations(folder, settings, options.variations)
        members.append(MemberModel(folder, settings, vocabulary, direction, chosen))
    return members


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


def matching_languages(known: Sequence[Languages], wanted: Sequence[str]) -> list[Languages]:
    """`pt` may stand for `pt-BR`, or the other way round, but `pt-PT` never does."""
    same = [each for each in known if _fits(each, wanted, eq)]
    return same or [each for each in known if _fits(each, wanted, _nested)]


def _direction(folder: Path, settings: ModelSettings, options: Options) -> Direction:
    languages, domain = options.languages, options.domain
    pairs = [each.languages for each in settings.directions]
    matching = matching_languages(pairs, languages) if languages else pairs
    fitting = [each for each in settings.directions if each.languages in matching]
    in_domain = [each for each in fitting if domain in (None, each.domain)]
    if chosen := in_domain or (fitting if options.any_domain else []):
        return chosen[0]
    known = ", ".join(_describe(each.languages, each.domain) for each in settings.directions)
    raise UserError(f"{folder} does not translate {_describe(languages, domain)}, only {known}.")


def _fits(known: Languages, wanted: Sequence[str], rule: Callable[[set, set], bool]) -> bool:
    """Whether the languages are the same, with varieties that agree by the rule."""
    return len(wanted) == 2 and all(
        base_language(ours) == base_language(theirs) and rule(variety(ours), variety(theirs))
        for ours, theirs in zip(known, wanted, strict=True)
    )


def _nested(first: set, second: set) -> bool:
    return first <= second or second <= first


def _describe(languages: Sequence[str] | None, domain: str | None) -> str:
    return " ".join(
        [" to ".join(languages or ()), f"in the domain {domain}" if domain else ""]
    ).strip()
