"""Copying steps' results to the names that people know them by."""

import shutil
from pathlib import Path

from stillhouse.plan.plan import DONE, RECORD, Plan


def copy_files(folder: Path, out: Path) -> None:
    # Copies and not links, so that nothing done to one can change the other.
    for path in folder.iterdir():
        if path.is_file() and path.name not in (DONE, RECORD) and not path.name.startswith("."):
            shutil.copyfile(path, out / path.name)


def publish_translations(plan: Plan, folder: Path) -> None:
    for result in plan.results:
        place = folder / result.system.name / f"seed{'+'.join(map(str, result.seeds))}"
        place.mkdir(parents=True, exist_ok=True)
        for number, score in enumerate(result.scores, 1):
            part = f".{number}" if len(result.scores) > 1 else ""
            name = f"{result.test_set}.{result.decoding}{part}.txt"
            shutil.copyfile(plan.folder(score.translation) / "translations.txt", place / name)
