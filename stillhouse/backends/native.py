"""Model folders, alone or as an ensemble, with Stillhouse's own search."""

from collections.abc import Sequence
from pathlib import Path

import torch

from stillhouse.backends.ensemble import MemberModel, open_ensemble
from stillhouse.backends.folder import WEIGHTS, ModelSettings, complete_folder, damaged, open_folder
from stillhouse.backends.protocol import Backend, Options
from stillhouse.backends.subwords import SubwordBackend
from stillhouse.errors import UserError, error_context
from stillhouse.model.runtime.devices import cuda_fault
from stillhouse.model.search.searcher import Member, Searcher
from stillhouse.model.transformer import Transformer
from stillhouse.model.weights import load_weights, save_weights
from stillhouse.text.vocabulary import Vocabulary


def load(folders: Sequence[Path], options: Options) -> Backend:
    members = open_ensemble(folders, options)
    models = [load_transformer(each.folder, each.settings, each.vocabulary) for each in members]
    return from_memory(models, members, options)


def from_memory(
    models: Sequence[Transformer], members: Sequence[MemberModel], options: Options
) -> Backend:
    varied = [
        Member(model, variation, member.tags)
        for model, member in zip(models, members, strict=True)
        for variation in member.variations
    ]
    device, tags = choose_device(options.device), members[0].vocabulary.tag_ids()
    with error_context():
        searcher = Searcher(varied, options.search, device, banned=tags, threads=options.threads)
    return SubwordBackend(searcher, members, options)


def save_model(
    folder: Path, model: Transformer, settings: ModelSettings, vocabulary: Vocabulary
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_weights(model, folder / WEIGHTS)
    complete_folder(folder, [WEIGHTS], settings, vocabulary)


def load_model(folder: Path) -> tuple[Transformer, ModelSettings, Vocabulary]:
    settings, vocabulary = open_folder(folder)
    return load_transformer(folder, settings, vocabulary), settings, vocabulary


def load_transformer(folder: Path, settings: ModelSettings, vocabulary: Vocabulary) -> Transformer:
    """The weights of a folder that `open_folder` has checked."""
    if settings.export:
        raise UserError(
            f"{folder} is an export, which can only translate, and only alone. "
            "Name the model folder that it was made from."
        )
    sizes = len(vocabulary.source), len(vocabulary.target)
    try:
        return load_weights(settings.architecture, *sizes, folder / WEIGHTS)
    except ValueError as error:
        raise damaged(folder, str(error).rstrip(".")) from None


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UserError(
            f"There is no {name}: torch sees {torch.cuda.device_count()} GPUs. Use the device cpu."
        )
    if device.type == "cuda" and (fault := cuda_fault(device)):
        raise UserError(f"{fault}, or use the device cpu.")
    return device
