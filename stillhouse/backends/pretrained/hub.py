"""Finding a pretrained model's files, on the Hub or in a folder, and what they say about it."""

import re
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stillhouse.backends.pretrained.languages import CODES, is_language
from stillhouse.backends.pretrained.record import (
    PREFIX,
    RECORD,
    Family,
    Languages,
    Record,
    open_record,
)
from stillhouse.errors import UserError
from stillhouse.files import digest, read_json, sha256, user_path

_LIBRARIES = ("transformers", "peft", "sentencepiece")
# Named one by one: a repository may also hold code, and weights for other frameworks.
_TOKENISER = (
    "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "tokenizer.json",
    "vocab.json",
)  # fmt: skip
_SMALL_FILES = (*_TOKENISER, "config.json", "README.md", "*.spm", "s*piece*.model")
_SAFETENSORS = ("model*.safetensors", "model.safetensors.index.json")
_PICKLES = ("pytorch_model*.bin", "pytorch_model.bin.index.json")
_FAMILIES: dict[str, tuple[Family, ...]] = {  # the first whose codes are there, or else the last
    "marian": ("marian",),
    "m2m_100": ("nllb", "m2m100"),
    "mbart": ("mbart50",),
    "t5": ("madlad", "t5"),
    "mt5": ("t5",),
}


def check_installed(model: str | Path) -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise UserError(
            f"{model} is a pretrained model, which needs the `pretrained` extra. In Stillhouse's "
            "folder, run `pip install '.[pretrained]'`."
        )


def locate(model: str | Path, weights: bool = True) -> tuple[Path, Record]:
    """The model's folder and record. Without `weights`, only small files are downloaded."""
    if str(model).startswith(PREFIX):
        check_installed(model)
        name, _, revision = str(model).partition("@")
        folder = _download(name, revision or None, _SMALL_FILES)
        record = _describe(folder, name, folder.name)
        for patterns in (_SAFETENSORS, _PICKLES) if weights else ():
            if _files(_download(name, folder.name, patterns), patterns):
                break
        return folder, record
    folder = user_path(model)
    if (folder / RECORD).is_file():
        return folder, open_record(folder)
    check_installed(model)
    files = _files(folder, (*_SMALL_FILES, *_SAFETENSORS, *_PICKLES))
    revision = digest({path.name: sha256(path) for path in files}, 40)
    return folder, _describe(folder, folder.resolve().name, revision)


def _files(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


def _download(name: str, revision: str | None, patterns: Iterable[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    slow = patterns is not _SMALL_FILES and sys.stderr.isatty()
    try:
        with nullcontext() if slow else disable_progress_bars():
            folder = snapshot_download(
                name.removeprefix(PREFIX),
                revision=revision,
                allow_patterns=list(patterns),
                ignore_patterns="*/*",
            )
    except (OSError, ValueError) as error:
        raise UserError(
            f"{name} cannot be downloaded ({str(error).strip().splitlines()[0]}). Check its name "
            "and revision, and the network; a private or gated model needs `hf auth login`."
        ) from None
    return Path(folder)


def _describe(folder: Path, name: str, revision: str) -> Record:
    config, tokeniser = (_settings(folder / f"{kind}config.json") for kind in ("", "tokenizer_"))
    kind = str(config.get("model_type"))
    if kind not in _FAMILIES or tokeniser.get("tokenizer_class") == "MBartTokenizer":
        raise UserError(
            f"{name} is a model of the type `{kind}`. Name one of these families: Marian "
            "(OPUS-MT), NLLB, M2M100, mBART-50, or T5 (with Flan-T5, mT5 and MADLAD-400)."
        )
    if config.get("share_encoder_decoder_embeddings") is False:
        raise UserError(f"{name} has a vocabulary for each side. Name a model with one for both.")
    text = "".join(path.read_text("utf-8", "replace") for path in _files(folder, _TOKENISER))
    for family in _FAMILIES[kind]:
        if codes := CODES[family].found_in(text):
            break
    if not codes and CODES[family].both_sides:  # its tokeniser's class has the list
        from stillhouse.backends.pretrained.weights import built_in_codes

        codes = built_in_codes(folder)
    return Record(
        name=name,
        revision=revision,
        licence=_licence(folder / "README.md"),
        family=family,
        language_codes=codes,
        directions=() if codes else _directions(config, tokeniser),
        parameters=_rough_size(config),
    )


def _rough_size(config: dict[str, Any]) -> int:
    """Until the weights have been loaded and counted."""
    width, symbols = config.get("d_model", 0), config.get("vocab_size", 0)
    layers = config.get("encoder_layers") or config.get("num_layers", 0)
    inner = config.get("encoder_ffn_dim") or config.get("d_ff", 0)
    return int(width * (symbols + layers * (12 * width + 4 * inner)))


def _settings(path: Path) -> dict[str, Any]:
    try:
        return dict(read_json(path)) if path.is_file() else {}
    except (ValueError, TypeError):
        raise UserError(f"{path} is not a JSON object. Copy or download the model again.") from None


def _directions(config: dict[str, Any], tokeniser: dict[str, Any]) -> tuple[Languages, ...]:
    if config["model_type"] == "marian":
        pair = str(tokeniser.get("source_lang")), str(tokeniser.get("target_lang"))
        return (pair,) if all(map(is_language, pair)) else ()
    if config.get("feed_forward_proj", "relu") != "relu":  # Flan-T5 knows more than it lists
        return ()
    tasks = " ".join(config.get("task_specific_params") or ())
    return tuple(re.findall(r"translation_(\w+)_to_(\w+)", tasks))


def _licence(card: Path) -> str | None:
    from huggingface_hub import metadata_load
    from yaml import YAMLError

    try:
        header = metadata_load(card) or {}
    except (OSError, ValueError, YAMLError):
        return None
    stated = header.get("license_name") or header.get("license")
    return ", ".join(map(str, stated)) if isinstance(stated, list) else stated and str(stated)
