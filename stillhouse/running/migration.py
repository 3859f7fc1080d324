"""Takes over an output folder of version 0.1, which kept no record of what it had published."""

from itertools import chain, product
from pathlib import Path
from typing import Any

from stillhouse.backends.folder import SETTINGS, read_settings
from stillhouse.corpora.fingerprints import FINGERPRINTS
from stillhouse.errors import UserError
from stillhouse.files import digest
from stillhouse.plan.steps import Step
from stillhouse.running.store import VERSION_0_1, Store, substituted
from stillhouse.text.vocabulary import FILES

_BESIDE_WEIGHTS = {SETTINGS, *FILES, "history.json", "choice.json", FINGERPRINTS}


def find_published(root: Path) -> dict[str, list[Path]]:
    """The files of each named output, told by their content."""
    found: dict[Path, list[Path]] = {}
    if not any(
        chain(
            root.glob("work/*/*/step.json"),
            root.glob("tables/scores.csv"),
            root.glob("logs/publish"),
        )
    ):
        return {}  # any models here were put here by someone else
    for folder in [*root.glob("models/*/seed*"), *root.glob("exports/*/seed*")]:
        try:
            names = {*read_settings(folder).checksums, *_BESIDE_WEIGHTS}
        except UserError:
            continue
        found[folder] = [folder / name for name in names]
    for counts in root.glob("distilled/*/seed*/*/cleaning.json"):
        folder = counts.parent
        found[folder] = [counts, folder / "closeness.json", *folder.glob("train.*")]
    if _begins(scores := root / "tables/scores.csv", b"system,seed,decoding,test_set,bleu,chrf,"):
        found[scores] = [scores, *root.glob("translations/*/seed*/*.*.txt")]
    for latex in root.glob("tables/*.tex"):
        if _begins(latex, b"% Needs booktabs, and graphicx to shrink a wide table."):
            found[latex.with_suffix(".md")] = [
                latex.with_suffix(s) for s in (".md", ".tex", ".csv")
            ]
    if _begins(report := root / "report.html", b" Stillhouse report</title>"):
        found[report] = [report]
    return {
        str(path.relative_to(root)): sorted(filter(Path.is_file, files))
        for path, files in found.items()
    }


def interrupted_training(store: Store, step: Step) -> str | None:
    """The key under which version 0.1 left this training's checkpoint, if it did."""
    if step.kind() != "train" or not any(store.work.glob("resume/*/*")):
        return None
    references = [
        r for r in store.references() if getattr(store.record(r), "software", None) == VERSION_0_1
    ]
    equals: dict[str, list[str]] = {}

    def content(reference: str, split: str) -> Any:
        return record.content(split) if (record := store.record(reference)) else None

    def find_equals(ours: str, split: str) -> None:
        same_kind = (each for each in references if each.split("/")[0] == ours.split("/")[0])
        equals[ours] = [each for each in same_kind if content(each, split) == content(ours, split)]

    definition = {name: value for name, value in step.definition.items() if name != "version"}
    substituted(definition, find_equals)
    for choice in product(*equals.values()):
        old = dict(zip(equals, choice, strict=True))
        key = digest(substituted(definition, lambda ours, _, old=old: old[ours]))  # type: ignore[misc]
        if (store.work / "resume" / key).is_dir():
            return key
    return None


def _begins(path: Path, text: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return text in file.read(1000)
