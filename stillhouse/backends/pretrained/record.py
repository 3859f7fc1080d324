"""What Stillhouse knows about a pretrained model, as `pretrained.json` in its folder holds it."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from stillhouse.backends.folder import Quantization, check_files, damaged
from stillhouse.errors import UserError
from stillhouse.files import sha256, user_path, write_json
from stillhouse.settings import Language, Settings

FORMAT = 1
RECORD = "pretrained.json"
PREFIX = "hf:"

Family = Literal["marian", "nllb", "m2m100", "mbart50", "madlad", "t5"]
Languages = tuple[str, str]


class Pretrained(Settings):
    """The settings of a system whose `parent` or `folder` is a pretrained model."""

    codes: dict[Language, str] = Field(default_factory=dict)
    """The model's own code for a language, as `{zh: zho_Hant}`. Unset, it is worked out."""
    related: dict[Language, str] = Field(default_factory=dict)
    """For a language that the model lacks, the one that its new code starts from, as
    `{hch: es}`. Unset, the mean of all codes."""
    prompt: str | None = None
    """Text before each source, in which `{source}` and `{target}` are the languages' English
    names. Unset, T5 and Flan-T5 get `translate {source} to {target}:`."""
    lora_rank: int | None = Field(None, ge=0)
    """Train LoRA adapters of this rank; 0 trains all weights. Unset, 0 where the whole model fits
    in memory, and otherwise 16."""


class Record(Settings):
    format: int = FORMAT
    name: str
    """Of the model that all this began with: `hf:NAME`, or a folder's name."""
    revision: str
    """Its commit, or a digest of a folder's files."""
    licence: str | None
    family: Family
    language_codes: tuple[str, ...]
    """The symbols of its vocabulary that name a language."""
    directions: tuple[Languages, ...]
    """What it has learned, the default first. With none, any pair of its languages."""
    codes: dict[str, str] = Field(default_factory=dict)
    prompt: str | None = None
    characters: str = ""
    """Added to its vocabulary, a symbol each."""
    fine_tuned: bool = False
    parameters: int = 0
    export: Quantization | None = None
    checksums: dict[str, str] = Field(default_factory=dict)

    def with_settings(self, settings: Pretrained | None) -> "Record":
        if settings is None:
            return self
        prompt = self.prompt if settings.prompt is None else settings.prompt
        return self.model_copy(update={"codes": self.codes | settings.codes, "prompt": prompt})

    @property
    def terms(self) -> str:
        return f"revision {self.revision[:12]}, licence {self.licence or 'not stated'}"


def is_pretrained(model: str | Path) -> bool:
    """Whether this is `hf:NAME`, a folder in Hugging Face's format, or the export of one."""
    if str(model).startswith(PREFIX):
        return True
    folder = user_path(model)
    # An export of one of our own models has a `config.json` too.
    weights = any(folder.glob("model*.safetensors")) or any(folder.glob("pytorch_model*.bin"))
    return (folder / RECORD).is_file() or (weights and (folder / "config.json").is_file())


def complete_folder(folder: Path, record: Record) -> None:
    """Adds the record, which ties together the files that are there."""
    checksums = {path.name: sha256(path) for path in sorted(folder.iterdir())}
    write_json(folder / RECORD, record.model_dump(mode="json") | {"checksums": checksums})


def read_record(folder: Path) -> Record:
    try:
        record = Record.model_validate_json((folder / RECORD).read_bytes())
    except ValidationError:
        raise damaged(folder, f"{RECORD} is cut short, changed or of a later version") from None
    if record.format > FORMAT:
        raise UserError(f"{folder} is from a later version of Stillhouse. Upgrade Stillhouse.")
    return record


def open_record(folder: Path) -> Record:
    """Also checks that the folder's files are whole and belong together."""
    record = read_record(folder)
    check_files(folder, record.checksums)
    return record
