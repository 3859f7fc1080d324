"""Copying steps' results to the names that people know them by."""

import shutil
from pathlib import Path

from stillhouse.plan.outputs import translation_files
from stillhouse.plan.plan import DONE, RECORD, Plan


def copy_files(folder: Path, out: Path) -> None:
    # Copies and not links, so that nothing done to one can change the other.
    for path in folder.iterdir():
        if path.is_file() and path.name not in (DONE, RECORD) and not path.name.startswith("."):
            shutil.copyfile(path, out / path.name)


def publish_translations(plan: Plan, out: Path) -> None:
    for name, step in translation_files(plan).items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(plan.folder(step) / "translations.txt", out / name)
