"""The finished steps under `work/`: what each was made from, and whether it still holds.

A step's key follows the config. Its *identity* follows what it really got: its resolved settings
and the content of the files that it read. Steps of equal identity are done once.
"""

import platform
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from stillhouse.backends.folder import SETTINGS
from stillhouse.corpora.fingerprints import FINGERPRINTS
from stillhouse.files import digest, read_json, sha256, write_if_changed, write_json
from stillhouse.plan.plan import DONE, RECORD, Plan
from stillhouse.plan.steps import Step
from stillhouse.running.mix import resolved_settings, rules_digest

REFERENCE = re.compile(r"[a-z_]+/[0-9a-f]{12}")
# These read nothing but their direct inputs' files. The other kinds are quick, and run again.
REUSABLE = {"tokenise", "bpe", "encode", "train", "tune", "translate", "export"}
VERSION_0_1 = {"stillhouse": "0.1.0"}
_PACKAGES = "stillhouse torch ctranslate2 transformers peft sacrebleu sacremoses subword_nmt numpy"


@dataclass(frozen=True)
class Record:
    """A step's `step.json`."""

    label: str
    definition: dict[str, Any]
    checksums: dict[str, str]  # of its own files
    inputs: dict[str, str]  # the digest of each one's files, by reference
    languages: list[str] | None = None  # of a corpus
    resolved: dict[str, Any] | None = None  # a training's settings, with those that follow the data
    rules: str = ""  # which code resolved them
    identity: str | None = None
    software: dict[str, str] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        made = {name: value for name, value in vars(self).items() if name not in _ON_TOP}
        values = {"label": self.label, "version": 1, **self.definition, "software": self.software}
        write_json(partial := folder / f".{RECORD}", values | {"made": made})
        partial.replace(folder / RECORD)

    def content(self, split: str) -> object:
        """What a later step reads here."""
        if self.languages:
            return [[code, self.checksums.get(f"{split}.{code}")] for code in self.languages]
        # A model's settings hold the checksums of its other files, and of no notes beside them.
        names = (SETTINGS, FINGERPRINTS) if SETTINGS in self.checksums else self.checksums
        return {name: self.checksums.get(name) for name in names}


_ON_TOP = ("label", "definition", "software")


def own_files(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    names = [str(path.relative_to(folder)) for path in files]
    return {name: sha256(folder / name) for name in names if name not in (DONE, RECORD)}


def substituted(definition: dict[str, Any], by: Callable[[str, str], object]) -> dict[str, Any]:
    """The definition, with `by(reference, split)` in place of each reference to a step."""

    def walk(value: Any, split: str) -> Any:
        if isinstance(value, dict):
            return {name: walk(item, split) for name, item in value.items()}
        if isinstance(value, list):
            return [walk(item, split) for item in value]
        return by(value, split) if isinstance(value, str) and REFERENCE.fullmatch(value) else value

    usual = definition.get("split", "train")
    return {name: walk(v, "dev" if name == "dev" else usual) for name, v in definition.items()}


class Store:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.work = plan, plan.work
        self._records: dict[str, Record | None] = {}
        self._unsaved: set[str] = set()

    def record(self, reference: str) -> Record | None:
        if reference not in self._records:
            self._records[reference] = self._load(reference)
        return self._records[reference]

    def references(self) -> list[str]:
        """Of every finished step, in the plan or not."""
        folders = (path.parent.relative_to(self.work) for path in self.work.glob(f"*/*/{RECORD}"))
        return sorted(filter(REFERENCE.fullmatch, map(str, folders)))

    def digests(self, references: Iterable[str]) -> dict[str, str]:
        records = {reference: self.record(reference) for reference in references}
        return {reference: digest(each.checksums) for reference, each in records.items() if each}

    def unchanged(self, digests: dict[str, str]) -> bool:
        """A step that has been deleted since cannot disagree."""
        return self.digests(digests).items() <= digests.items()

    def is_finished(self, step: Step) -> bool:
        return self.is_whole(step) and not self.is_stale(step)

    def is_whole(self, step: Step) -> bool:
        record, folder = self.record(step.reference), self.plan.folder(step)
        return record is not None and all((folder / name).exists() for name in record.checksums)

    def is_stale(self, step: Step) -> bool:
        """Whether it was made from other files or settings than it would get now."""
        record = self.record(step.reference)
        return bool(record and not self.unchanged(record.inputs)) or self.defaults_changed(step)

    @cached_property
    def outdated(self) -> set[str]:
        """The keys of the stale steps, and of all that follow from them."""
        keys: set[str] = set()
        for key, step in self.plan.steps.items():
            if any(each.key in keys for each in step.sources) or self.is_stale(step):
                keys.add(key)
        return keys

    def defaults_changed(self, step: Step) -> bool:
        record = self.record(step.reference)
        if not record or not record.resolved or record.rules == rules_digest():
            return False
        if not all(self.record(each.reference) for each in step.inputs):
            return False
        if resolved_settings(self.plan, step) != record.resolved:
            return True
        self._records[step.reference] = replace(record, rules=rules_digest())
        self._unsaved.add(step.reference)
        return False

    def blank_record(self, step: Step) -> Record:
        """For a step whose inputs are finished. It lacks only the step's own files."""
        resolved = resolved_settings(self.plan, step)
        return Record(
            step.label,
            step.definition,
            {},
            self.digests(each.reference for each in step.sources),
            list(step.languages) if step.is_corpus else None,  # type: ignore[attr-defined]
            resolved,
            rules_digest() if resolved else "",
            self.identity(step.definition, resolved),
        )

    def identity(self, definition: dict[str, Any], resolved: dict[str, Any] | None) -> str | None:
        def content(reference: str, split: str) -> object:
            return record.content(split) if (record := self.record(reference)) else reference

        if definition["kind"] not in REUSABLE:
            return None
        got = substituted(definition, content) | ({"training": resolved} if resolved else {})
        if definition["kind"] == "bpe":  # it only counts words, so their order is immaterial
            got["corpora"] = sorted(map(digest, got["corpora"]))
        return digest(got)

    def reuse(self, blank: Record, out: Path) -> Record | None:
        """Copies a finished step of the same identity, if there is one."""
        entry = self.work / "index" / str(blank.identity)
        reference = entry.read_text() if entry.is_file() else None
        found = self._load(reference) if reference else None
        if not reference or not found or found.identity != blank.identity:
            return None
        if not own_files(self.work / reference).items() >= found.checksums.items():
            return None
        for name in found.checksums:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.work / reference / name, out / name)
        return replace(blank, checksums=found.checksums, software=found.software)

    def index(self, reference: str, record: Record | None) -> None:
        if record and record.identity:
            write_if_changed(self.work / "index" / record.identity, reference)

    def index_all(self) -> None:
        for reference in self.references():
            self.index(reference, self.record(reference))

    def set_aside(self, step: Step) -> None:
        """Frees the step's folder. What it held stays, for reuse, until `stillhouse clean`."""
        if (folder := self.plan.folder(step)).exists():
            aside = f"{step.kind()}/{digest([step.key, time.time()])}"
            folder.rename(self.work / aside)
            self.index(aside, self.record(aside))

    def save_completed_records(self) -> None:
        for reference in sorted(self._unsaved):
            if record := self._records[reference]:
                self.index(reference, record)
                record.save(self.work / reference)
        self._unsaved.clear()

    def _load(self, reference: str) -> Record | None:
        try:
            values = read_json(self.work / reference / RECORD)
        except FileNotFoundError:
            return None
        label, made, software = (values.pop(key, {}) for key in ("label", "made", "software"))
        if values.get("version") == 1:
            del values["version"]
        if made:
            return Record(label, values, **made, software=software)
        self._unsaved.add(reference)
        return self._from_version_0_1(reference, label, values)

    def _from_version_0_1(self, reference: str, label: str, definition: dict[str, Any]) -> Record:
        """Its records held only the definition."""
        folder, languages = self.work / reference, None
        inputs: list[str] = []
        substituted(definition, lambda each, _: inputs.append(each))
        if definition["kind"] == "read":
            languages = definition["reading"]["languages"]
        elif definition["kind"] in ("clean", "distil", "tokenise"):
            languages = getattr(self.record(definition["corpus"]), "languages", None)
        identity, files = self.identity(definition, None), own_files(folder)
        known = self.digests(inputs), languages
        return Record(label, definition, files, *known, identity=identity, software=VERSION_0_1)


def software() -> dict[str, str]:
    """The versions of what this process has used."""
    used = (name for name in _PACKAGES.split() if name in sys.modules)
    found = {name: each.version for name in used for each in metadata.distributions(name=name)}
    return {"Python": platform.python_version(), **found}
