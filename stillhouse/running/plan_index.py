"""A plan in a file, from which a job reads only its own part, however large the experiment is."""

import json
import sqlite3
from contextlib import closing
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from stillhouse.files import digest, write_if_changed
from stillhouse.plan.outputs import export_results
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Step

_COMMON = ""  # the name of what every job gets


def write_index(plan: Plan, path: Path) -> None:
    config, rows = plan.config.model_copy(update={"systems": {}}), _Rows()
    common = {"config": config, "programs": plan.programs, "pretrained": plan.pretrained}
    parts: dict[str, Any] = {
        _COMMON: common,
        "corpora": {"sets": plan.sets, "cleaned": plan.cleaned},
    }
    cards = export_results(plan)
    for name, step in plan.published.items():
        tuned = {name: plan.tuned[name]} if name in plan.tuned else {}
        parts[name] = {"published": {name: step}, "results": cards[name], "tuned": tuned}
    for name, part in (parts | plan.steps).items():
        rows[name] = rows.encode(part)
    # In memory, since SQLite's locks fail on some clusters' disks.
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE TABLE parts (name TEXT PRIMARY KEY, json TEXT)")
        index.executemany(
            "INSERT INTO parts VALUES (?, ?)",
            ((name, json.dumps(row)) for name, row in rows.items()),
        )
        index.commit()
        write_if_changed(path, index.serialize())


def part_of_plan(path: Path, name: str = _COMMON) -> Plan | None:
    """Enough for the job of that step or output. None if it needs all results, as a table does.

    Its `steps` are read when they are asked for by key.
    """
    steps = _Steps(path)
    part = steps.row("corpora" if name.startswith("corpora/") else name)
    if part is None:
        return None
    own = {} if "step" in part else steps.decode(part)
    return Plan(steps=steps, **steps.decode(steps.row(_COMMON)) | own)


class _Steps(dict[str, Step]):
    def __init__(self, path: Path) -> None:
        self._address = f"{path.absolute().as_uri()}?immutable=1"

    def __missing__(self, key: str) -> Step:
        self[key] = self.decode(self.row(key))
        return self[key]

    def row(self, name: str) -> Any:
        with closing(sqlite3.connect(self._address, uri=True)) as index:
            found = index.execute("SELECT json FROM parts WHERE name = ?", [name]).fetchone()
        return found and json.loads(found[0])

    def decode(self, value: Any) -> Any:
        match value:
            case {"step": key}:
                return self[key]
            case {"tuple": items}:
                return tuple(map(self.decode, items))
            case {"dict": items}:
                return dict(map(self.decode, items))
            case {"type": [module, name], "fields": values}:
                kind = getattr(import_module(f"stillhouse.{module}"), name)
                assert is_dataclass(kind) or issubclass(kind, BaseModel)
                make: Any = getattr(kind, "model_construct", kind)
                return make(**{field: self.decode(item) for field, item in values.items()})
            case list():
                return list(map(self.decode, value))
        return value


class _Rows(dict[str, Any]):
    """Steps with one key may differ in their labels and paths, so each form has a row."""

    def __init__(self) -> None:
        self._name_of = cache(self._add)

    def encode(self, value: Any) -> Any:
        match value:
            case Step():
                return {"step": self._name_of(value)}
            case tuple():
                return {"tuple": list(map(self.encode, value))}
            case dict():
                return {"dict": [[key, self.encode(item)] for key, item in value.items()]}
            case list():
                return list(map(self.encode, value))
        return self._fields(value) if is_dataclass(value) or isinstance(value, BaseModel) else value

    def _add(self, step: Step) -> str:
        row = self._fields(step)
        self[name := f"#{digest(row)}"] = row
        return name

    def _fields(self, record: Any) -> dict[str, Any]:
        kind = type(record)
        names = (
            kind.model_fields if isinstance(record, BaseModel) else [f.name for f in fields(kind)]
        )
        return {
            "type": [kind.__module__.removeprefix("stillhouse."), kind.__name__],
            "fields": {name: self.encode(getattr(record, name)) for name in names},
        }
