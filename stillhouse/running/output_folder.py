"""What Stillhouse has published in an output folder, and for which config.

Only files that a record lists are ever replaced, moved or removed.
"""

import json
import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from stillhouse.backends.stored_search import SEARCH
from stillhouse.errors import UserError
from stillhouse.files import digest, read_json, sha256, user_path, write_if_changed
from stillhouse.plan.outputs import Output, outputs_of
from stillhouse.running.installed import recipes
from stillhouse.running.migration import find_published
from stillhouse.running.store import Store

RECORDS, OUTDATED = ".stillhouse", "outdated"
TIMESTAMP = ".snakemake_timestamp"
_MOST_NAMED = 8


@dataclass(frozen=True)
class Published:
    """The record of one named output."""

    name: str
    files: dict[str, list[Any]]  # SHA-256 and size, by path under the output folder
    version: str | None = None
    inputs: dict[str, str] = field(default_factory=dict)
    inherited: bool = False  # from another config, or from a version that kept no records
    made: str = field(default_factory=lambda: time.strftime("%Y-%m-%d_%H.%M.%S"))


class OutputFolder:
    def __init__(self, store: Store) -> None:
        self.store, self.plan, self.root = store, store.plan, store.plan.output
        self.outputs = outputs_of(self.plan)
        self._owner_file = self.root / RECORDS / "experiment.json"
        self.owner = read_json(self._owner_file) if self._owner_file.is_file() else {}

    @cached_property
    def records(self) -> dict[str, Published]:
        found = [Published(**read_json(path)) for path in self.root.glob(f"{RECORDS}/*/[!.]*.json")]
        if not self.owner:
            older = find_published(self.root).items()
            found = [
                Published(name, _listing(self.root, files), inherited=True) for name, files in older
            ] + found
        return {record.name: record for record in found}

    def check(self, config: Path) -> None:
        """Refuses a folder that holds another experiment, or other files where results go."""
        if self._is_other(config) and (other := self._owners_config()):
            raise UserError(
                f"{self.root} holds the results of {other}. Give this config an `output` of its "
                f"own. To hand the folder over instead, delete {self._owner_file}: the results "
                f"there then move to {self.root / OUTDATED}."
            )
        foreign = [path for output in self.outputs.values() for path in self._foreign(output)]
        if foreign:
            more = f"\n  and {len(foreign) - _MOST_NAMED} more" * (len(foreign) > _MOST_NAMED)
            raise UserError(
                "these files are where results go, and Stillhouse did not write them:\n  "
                + "\n  ".join(map(str, foreign[:_MOST_NAMED]))
                + f"{more}\nMove them away, or set `output` to another folder."
            )

    def claim(self, config: Path) -> None:
        if not self.owner:
            self.store.index_all()
        self.store.save_completed_records()
        if not self.owner or self._is_other(config):
            for record in list(self.records.values()):
                self._save(replace(record, inherited=True))
        versions = {step.kind(): step.version for step in self.plan.steps.values()}
        # A copy of the config may read its results, and does not come to own them by that.
        self.owner = {
            "config": self.owner["config"] if self._owners_config() else self._name_of(config),
            "folder": self.root.resolve().name,
            "plan": self._plan_digest,
            "versions": self.owner.get("versions", {}) | versions,
        }
        write_if_changed(self._owner_file, json.dumps(self.owner, indent=2))

    def upgraded_kinds(self) -> list[str]:
        """The kinds of step that the last run here did in another way."""
        steps = self.plan.steps.values()
        then = self.owner.get("versions") or {
            step.kind(): 1
            for step in steps
            if self.records or any(self.plan.work.glob(f"{step.kind()}/*"))
        }
        changed = (step for step in steps if then.get(step.kind(), step.version) != step.version)
        return list(dict.fromkeys(step.kind() for step in changed))

    def is_current(self, output: Output) -> bool:
        record = self.records.get(output.name)
        if not record or record.version != output.version:
            return False
        for name, (_, size) in record.files.items():
            # A table, a model card or a decoding may be edited. A model must stay whole.
            exact = output.script == "publish" and not name.endswith((".md", SEARCH))
            if not (path := self.root / name).is_file() or (exact and path.stat().st_size != size):
                return False
        is_fresh = self.store.outdated.isdisjoint(step.key for step in output.steps)
        return is_fresh and self.store.unchanged(record.inputs)

    def steps_to_do(self) -> set[str]:
        """The keys of the unfinished steps that some output still needs."""
        waiting = [
            s for each in self.outputs.values() if not self.is_current(each) for s in each.steps
        ]
        seen, keys = set(), set()
        while waiting:
            if (step := waiting.pop()).key not in seen:
                seen.add(step.key)
                if step.key in self.store.outdated or not self.store.is_finished(step):
                    keys.add(step.key)
                    waiting += step.inputs
        return keys

    def install(self, output: Output, staging: Path) -> None:
        """Moves an output's new files into place. A kill at any point leaves them all recorded."""
        new = _listing(staging, filter(Path.is_file, staging.rglob("*")))
        path = self._record_file(output.name)
        old = Published(**read_json(path)) if path.is_file() else Published(output.name, {})
        for name in [n for n in new if n not in old.files and os.path.lexists(self.root / n)]:
            if not name.endswith("README.md"):
                raise UserError(f"{self.root / name} is not Stillhouse's. Move it away.")
            del new[name]  # the user's own notes take the place of a model card
        now = _listing(self.root, self._present(old))
        edited = [name for name in now if now[name] != old.files[name]]
        differs = any(now[name] != new.get(name) for name in now)
        self._move_to_outdated(old, list(now) if old.inherited and differs else edited)
        for file in self._present(old):
            file.unlink()
        inputs = self.store.digests(step.reference for step in output.steps)
        self._save(Published(output.name, new, output.version, inputs))
        for name in new:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staging / name, self.root / name)
        self._remove_empty_folders(old)

    def outdated(self) -> list[Published]:
        """What the config no longer makes, or would now make differently."""
        current = {name for name, output in self.outputs.items() if self.is_current(output)}
        return [each for each in self.movable() if each.name not in current]

    def movable(self) -> list[Published]:
        """The records whose files the config does not read."""
        read = [user_path(file.path).resolve() for file in self.plan.local_files]

        def is_read(file: Path) -> bool:
            return any(map(file.resolve().is_relative_to, read))

        present = ((record, self._present(record)) for record in self.records.values())
        return [record for record, files in present if files and not any(map(is_read, files))]

    def retire(self, record: Published, keep: bool = True) -> None:
        """Moves the record's files to `outdated/`. Without `keep`, only those that were edited."""
        now = _listing(self.root, self._present(record))
        self._move_to_outdated(record, [n for n in now if keep or now[n] != record.files[n]])
        for file in self._present(record):
            file.unlink()
        self._remove_empty_folders(record)
        self._save(Published(record.name, {}))  # a folder that holds a user's notes is still ours

    def _is_other(self, config: Path) -> bool:
        same_file = self.owner.get("config") == self._name_of(config)
        return bool(self.owner) and not same_file and self.owner["plan"] != self._plan_digest

    def _owners_config(self) -> str | None:
        """None if it has been deleted or renamed, or if this is a copy of its folder."""
        if self.owner.get("folder") != self.root.resolve().name:
            return None
        name = self.owner["config"]
        if name.startswith("recipe "):
            return f"the {name}"
        return os.path.relpath(path) if (path := (self.root / name).resolve()).is_file() else None

    def _name_of(self, config: Path) -> str:
        """It stays the same when the project is moved, or Stillhouse is installed elsewhere."""
        named = (name for name, path in recipes().items() if path.resolve() == config.resolve())
        recipe = next(named, None)
        return (
            f"recipe {recipe}" if recipe else os.path.relpath(config.resolve(), self.root.resolve())
        )

    @property
    def _plan_digest(self) -> str:
        return digest([output.version for output in self.outputs.values()])

    def _foreign(self, output: Output) -> list[Path]:
        record, found = self.records.get(output.name), []
        for name in (output.name, *output.other_files):
            if (path := self.root / name).is_symlink():  # to an archive, which must not change
                found += [] if self.is_current(output) else [path]
            elif path.is_dir() and output.script == "publish":
                inside = () if record else sorted(path.rglob("*"))
                found += [file for file in inside if not file.is_dir() and file.name != TIMESTAMP]
            elif os.path.lexists(path) and not (record and name in record.files):
                found.append(path)
        return found

    def _present(self, record: Published) -> list[Path]:
        if (self.root / record.name).is_symlink():
            return []
        return [path for name in record.files if (path := self.root / name).is_file()]

    def _move_to_outdated(self, record: Published, names: Iterable[str]) -> None:
        for name in names:
            target = self.root / OUTDATED / record.made / name
            while target.exists():
                target = target.with_name(f"{target.name}~")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.root / name, target)

    def _remove_empty_folders(self, record: Published) -> None:
        folders = {parent for name in record.files for parent in Path(name).parents[:-1]}
        for folder in (self.root / each for each in sorted(folders, reverse=True)):
            with suppress(OSError):
                if [path.name for path in folder.iterdir()] == [TIMESTAMP]:
                    (folder / TIMESTAMP).unlink()
                folder.rmdir()

    def _record_file(self, name: str) -> Path:
        return self.root / RECORDS / "outputs" / f"{digest(name)}.json"

    def _save(self, record: Published) -> None:
        write_if_changed(self._record_file(record.name), json.dumps(asdict(record)))


def _listing(root: Path, files: Iterable[Path]) -> dict[str, list[Any]]:
    return {str(file.relative_to(root)): [sha256(file), file.stat().st_size] for file in files}
