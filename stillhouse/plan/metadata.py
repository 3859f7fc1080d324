"""What a plan needs to know about the user's files.

Each fact is looked up once. Jobs get the same facts back, so they plan the same steps however the
files have changed since.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stillhouse.backends.folder import ModelSettings, open_folder
from stillhouse.corpora.fingerprints import FINGERPRINTS
from stillhouse.corpora.readers import files_of
from stillhouse.corpora.settings import Origin, Part
from stillhouse.errors import UserError
from stillhouse.files import read_json, sha256, user_path
from stillhouse.plan.steps import LocalFile
from stillhouse.text.settings import Text


@dataclass
class FileMetadata:
    facts: dict[str, Any] = field(default_factory=dict)

    def file(self, path: str) -> LocalFile:
        return LocalFile(path, self._fact(f"checksum {path}", lambda: checksum(path)))

    def corpus_files(self, part: Part, origin: Origin) -> list[LocalFile]:
        question = f"files {origin.monolingual or origin.languages} {part}"
        names = self._fact(question, lambda: [str(file) for file in files_of(part, origin)])
        return [self.file(name) for name in names]

    def has_file(self, path: str) -> bool:
        return bool(self._fact(f"file {path}", user_path(path).is_file))

    def has_folder(self, path: str) -> bool:
        return bool(self._fact(f"folder {path}", user_path(path).is_dir))

    def model(self, path: str) -> tuple[ModelSettings, Text]:
        def look() -> list[Any]:
            settings, vocabulary = open_folder(user_path(path))
            return [settings.model_dump(mode="json"), vocabulary.text.model_dump()]

        settings, text = self._fact(f"model {path}", look)
        return ModelSettings.model_validate(settings), Text.model_validate(text)

    def tag_orders(self, work: Path) -> list[list[str]]:
        """For each finished training with domain tags, its corpora in the order of their tags."""

        def look() -> list[list[str]]:
            orders = set()
            for path in work.glob(f"train/{12 * '[0-9a-f]'}/step.json"):
                directions = (part.get("direction", {}) for part in read_json(path).get("mix", ()))
                slots = {each["domain"]: each["tags"][0] for each in directions if "domain" in each}
                orders.add(tuple(sorted(slots, key=slots.__getitem__)))
            return sorted(map(list, orders))

        return list(self._fact("tag orders", look))

    def _fact(self, question: str, look: Callable[[], Any]) -> Any:
        if question not in self.facts:
            self.facts[question] = look()
        return self.facts[question]


def checksum(path: str) -> str:
    """Of a file, or of a model folder, whose settings hold its other files' checksums."""
    found = user_path(path)
    if found.is_dir():
        learned = sha256(found / FINGERPRINTS) if (found / FINGERPRINTS).is_file() else ""
        content = open_folder(found)[0].model_dump_json() + learned
        return hashlib.sha256(content.encode()).hexdigest()
    if not found.is_file():
        raise UserError(f"{path} does not exist. Paths are relative to the working directory.")
    return sha256(found)
