"""Frees the work that a config no longer needs."""

import re
from contextlib import suppress
from pathlib import Path

from stillhouse.plan.plan import DONE, RECORD
from stillhouse.running.store import REUSABLE, Store

_KEY = re.compile(r"\.?[0-9a-f]{12}(\.partial)?")


def unneeded(store: Store, everything: bool = False) -> list[Path]:
    """Files under `work/` and `logs/` that Stillhouse wrote for other settings."""
    plan, files = store.plan, []
    keys = set() if everything else set(plan.steps)
    # Only a run can tell which earlier results its unfinished steps will reuse.
    pending = not everything and not all(map(store.is_finished, plan.lasting_steps))
    for reference in store.references():
        kind, key = reference.split("/")
        record = store.record(reference)
        if record and key not in keys and not (pending and kind in REUSABLE):
            names = (*record.checksums, DONE, RECORD)
            files += [plan.work / reference / name for name in names]
            files.append(plan.output / "logs" / kind / f"{key}.log")
    if not pending:
        for folder in [*plan.work.glob("resume/*"), *plan.work.glob("*/.*.partial")]:
            files += folder.rglob("*") if _KEY.fullmatch(folder.name) else ()
    return [file for file in files if file.is_file()]


def remove(files: list[Path], root: Path) -> None:
    # A record goes first, so that an interruption leaves no step that only looks finished.
    for file in sorted(files, key=lambda file: file.name not in (DONE, RECORD)):
        file.unlink()
    for folder in sorted({parent for file in files for parent in file.parents}, reverse=True):
        if folder != root and folder.is_relative_to(root):
            with suppress(OSError):
                folder.rmdir()
