"""A model folder: `settings.json`, the weights and the vocabulary's files.

Nothing in it is code. All but the weights are read here, without torch.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError, model_validator

from stillhouse.errors import UserError
from stillhouse.files import digest, read_json, sha256, write_json
from stillhouse.model.permutation import check as check_permutation
from stillhouse.model.search.hypothesis import length_limit
from stillhouse.model.settings import Architecture, Permutation, Variation
from stillhouse.settings import Settings
from stillhouse.text.vocabulary import Vocabulary

FORMAT = 1
SETTINGS = "settings.json"
WEIGHTS = "model.safetensors"
SHORTEST_SEGMENT_LIMIT, LONGEST_SEGMENT = 32, 250  # subwords

Quantization = Literal["int8", "float32"]


@dataclass(frozen=True)
class Direction:
    """A language pair and domain that a model translates, with the tag slots that ask for it."""

    languages: tuple[str, str]
    domain: str | None
    tags: tuple[int, ...]


class Exported(Settings):
    """What an export remembers of how it was made."""

    variation: Variation
    quantization: Quantization
    shortlist: bool
    parameters: int
    full_range: bool = True
    """Whether int8 weights reach 127, as those of version 0.1 do."""


class ModelSettings(Settings):
    format: int = FORMAT
    architecture: Architecture
    permutation: Permutation | None = None
    seed: int
    directions: tuple[Direction, ...] = Field(min_length=1)
    """The first is the default."""
    longest_source: int = LONGEST_SEGMENT
    """Subwords in the longest source that the model was trained on."""
    export: Exported | None = None
    """Set if the weights are a CTranslate2 model."""
    architecture_digest: str = ""
    """Filled in on saving, like the next two. Weights alone would not show a change of `heads`."""
    vocabulary_digest: str = ""
    checksums: dict[str, str] = Field(default_factory=dict)
    """SHA-256 of each file of the weights."""

    @model_validator(mode="after")
    def _permutation_fits(self) -> "ModelSettings":
        if self.permutation:
            check_permutation(self.permutation, self.architecture)
        return self

    @property
    def segment_limit(self) -> int:
        """Longer lines are cut into segments: a model drops words past the lengths it knows."""
        return min(max(self.longest_source, SHORTEST_SEGMENT_LIMIT), LONGEST_SEGMENT)

    @property
    def longest_translation(self) -> int:
        """Of a segment, in subwords."""
        return length_limit(self.segment_limit)


def complete_folder(
    folder: Path, weights: Iterable[str], settings: ModelSettings, vocabulary: Vocabulary
) -> None:
    """Adds the vocabulary to the files named `weights`, and the settings that tie them together."""
    vocabulary.save(folder)
    checksums = {name: sha256(folder / name) for name in sorted(weights)}
    values = settings.model_dump(mode="json")
    values["architecture_digest"] = digest(values["architecture"], 64)
    values["vocabulary_digest"], values["checksums"] = vocabulary.digest, checksums
    write_json(folder / SETTINGS, values)


def read_settings(folder: Path) -> ModelSettings:
    path = folder / SETTINGS
    if not path.is_file():
        raise UserError(_not_a_model(folder))
    try:
        values = read_json(path)
        if values["format"] <= FORMAT:
            return ModelSettings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])) or "permutation"
        raise damaged(folder, f"{SETTINGS} has a wrong `{key}` ({first['msg']})") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise damaged(folder, f"{SETTINGS} does not hold a model's settings") from None
    raise UserError(
        f"{folder} has format {values['format']}, and this Stillhouse reads up to format "
        f"{FORMAT}. Upgrade Stillhouse."
    )


def open_folder(folder: Path) -> tuple[ModelSettings, Vocabulary]:
    """Reads all but the weights, and checks that the files are whole and belong together."""
    settings = read_settings(folder)
    stored = read_json(folder / SETTINGS)["architecture"]
    if settings.architecture_digest not in ("", digest(stored, 64)):
        raise damaged(folder, f"the architecture in {SETTINGS} was changed")
    check_files(folder, settings.checksums)
    vocabulary = Vocabulary.load(folder)
    if vocabulary.digest != settings.vocabulary_digest:
        raise damaged(folder, "its vocabulary is not the one that the model was trained with")
    if any(not 0 <= slot < vocabulary.tags for each in settings.directions for slot in each.tags):
        raise damaged(folder, f"{SETTINGS} names a tag that its vocabulary lacks")
    return settings, vocabulary


def damaged(folder: Path, cause: str) -> UserError:
    return UserError(f"The model in {folder} is damaged: {cause}. Copy the whole folder again.")


def check_files(folder: Path, checksums: dict[str, str]) -> None:
    try:
        present = {path.name for path in folder.iterdir() if path.is_file()}
        for name, checksum in checksums.items():
            if name not in present:
                raise damaged(folder, f"{name} is missing")
            if sha256(folder / name) != checksum:
                raise damaged(folder, f"{name} is cut short, changed or from another model")
    except OSError as error:
        raise UserError(f"{error.filename} cannot be read: {error.strerror}.") from None


def _not_a_model(folder: Path) -> str:
    if not folder.exists():
        return f"There is no model folder at {folder}."
    if not folder.is_dir():
        return f"{folder} is a file. Name the model's whole folder."
    inside = sorted([*folder.glob(f"*/{SETTINGS}"), *folder.glob(f"*/*/{SETTINGS}")])
    hint = f" Did you mean {inside[0].parent}?" if inside else ""
    return f"{folder} is not a model folder: it has no {SETTINGS}.{hint}"
