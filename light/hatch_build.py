"""Takes the light install's metadata from the project's, so that versions are written once."""

import re
import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface

# What an export, a glossary and the command line need. The `serve` extra comes on top.
NEEDED = {
    "babel",
    "ctranslate2",
    "lxml",
    "numpy",
    "openpyxl",
    "pydantic",
    "regex",
    "sacremoses",
    "safetensors",
    "sentencex",
    "subword-nmt",
    "tqdm",
    "typer",
}


class LightMetadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        full = tomllib.loads(Path(self.root, "../pyproject.toml").read_text("utf-8"))["project"]
        metadata.update({key: full[key] for key in metadata["dynamic"]})
        needed = [each for each in full["dependencies"] if re.split(r"[^\w-]", each)[0] in NEEDED]
        metadata["dependencies"] = needed + full["optional-dependencies"]["serve"]
