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
from stillhouse.backends.pretrained.hub import check_installed, locate
from stillhouse.backends.pretrained.record import PREFIX, RECORD, Record, is_pretrained, read_record
from stillhouse.corpora.fingerprints import FINGERPRINTS
from stillhouse.corpora.readers import files_of
from stillhouse.corpora.settings import Origin, Part
from stillhouse.errors import UserError
from stillhouse.files import digest, read_json, sha256, user_path
from stillhouse.plan.steps import LocalFile
from stillhouse.text.settings import Text


@dataclass
class FileMetadata:
    facts: dict[str, Any] = field(default_factory=dict)
    work: Path | None = None  # the experiment's finished steps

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

    def is_pretrained(self, name: str) -> bool:
        return bool(self._fact(f"is pretrained {name}", lambda: is_pretrained(name)))

    def pretrained(self, name: str) -> Record:
        def look() -> dict[str, Any]:
            record = self._pinned(name) or locate(name, weights=False)[1]
            if not record.export:
                check_installed(name)
            return record.model_dump(mode="json")

        return Record.model_validate(self._fact(f"pretrained {name}", look))

    def pretrained_files(self, name: str) -> LocalFile:
        record = self.pretrained(name)
        return self.file(f"{record.name}@{record.revision}" if name.startswith(PREFIX) else name)

    def _pinned(self, name: str) -> Record | None:
        """The revision that this output folder has already, so that a rerun needs no network."""
        found = self.work.glob(f"adopt/[!.]*/{RECORD}") if self.work and PREFIX in name else ()
        for path in sorted(found, key=lambda path: path.stat().st_mtime):
            record, step = read_record(path.parent), read_json(path.with_name("step.json"))
            pinned = f"{record.name}@{record.revision}"
            if step["folder"]["sha256"] == digest(pinned, 64) and name in (step["label"], pinned):
                return record.model_copy(update={"codes": {}, "prompt": None})
        return None

    def _fact(self, question: str, look: Callable[[], Any]) -> Any:
        if question not in self.facts:
            self.facts[question] = look()
        return self.facts[question]


def checksum(path: str) -> str:
    """Of a file, or of a model folder, whose settings hold its other files' checksums."""
    if path.startswith(PREFIX):  # it names a commit
        return digest(path, 64)
    found = user_path(path)
    if found.is_dir():
        learned = sha256(found / FINGERPRINTS) if (found / FINGERPRINTS).is_file() else ""
        settings = locate(found)[1] if is_pretrained(found) else open_folder(found)[0]
        content = settings.model_dump_json() + learned
        return hashlib.sha256(content.encode()).hexdigest()
    if not found.is_file():
        raise UserError(f"{path} does not exist. Paths are relative to the working directory.")
    return sha256(found)
