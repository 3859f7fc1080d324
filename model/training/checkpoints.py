"""A training's resume state: one safetensors file, replaced whole or not at all."""

import json
import logging
import os
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ..settings import stored
from .history import History

logger = logging.getLogger(__name__)

FILE = "checkpoint.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    """Data order, layer draws and dropout follow from `history.updates`, so none is stored."""

    history: History
    tensors: dict[str, Tensor]


def fingerprint_of(label: str, *groups: Any) -> str:
    """Of the settings' values alone, without unset ones, so that it outlasts changes to their
    classes."""
    named = (asdict(each).items() for each in groups if each)
    values = [{k: stored(k, v) for k, v in items if v is not None} for items in named]
    return json.dumps([label, *values], sort_keys=True)


def save_checkpoint(checkpoint: Checkpoint, folder: Path, fingerprint: str) -> None:
    """Raises OSError if the file cannot be written, and then leaves the previous one as it was."""
    staging = folder / "partial"
    metadata = {"fingerprint": fingerprint, "history": json.dumps(asdict(checkpoint.history))}
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        save_file(checkpoint.tensors, staging / FILE, metadata)
        with (staging / FILE).open("rb") as file:
            os.fsync(file.fileno())
        (staging / FILE).replace(folder / FILE)
    except SafetensorError as error:
        raise OSError(str(error)) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def saved_settings(folder: Path) -> dict[str, Any]:
    """Those of the checkpoint in the folder, if there is a whole one."""
    with suppress(OSError, SafetensorError), safe_open(folder / FILE, "pt") as file:
        return dict(json.loads((file.metadata() or {}).get("history", "{}")).get("settings", {}))
    return {}


def load_checkpoint(folder: Path, fingerprint: str) -> Checkpoint | None:
    """The saved state, unless there is none that belongs to this training."""
    path = folder / FILE
    if not path.exists():
        return None
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("fingerprint") != fingerprint:
                logger.info("Starting afresh: the checkpoint is from other settings or data")
                return None
            history = History.of(json.loads(metadata["history"]))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return Checkpoint(history, tensors)
    except SafetensorError as error:
        logger.warning("Starting afresh: %s is damaged (%s)", path, error)
        return None
