"""Finding a model that has the direction which another lacks."""

from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from glob import escape
from os.path import relpath
from pathlib import Path

from stillhouse.backends.ensemble import Languages, matching_languages
from stillhouse.backends.folder import SETTINGS, read_settings
from stillhouse.backends.pretrained.record import RECORD, read_record
from stillhouse.errors import UserError


def find_sibling(folder: Path, languages: Sequence[str]) -> str | None:
    """One beside the folder, or at its seed of another system. None if it needs none."""
    here, found = folder.resolve(), []
    if not (own := _directions(here)) or matching_languages(own, languages):
        return None
    for other in [*here.parent.glob("*"), *here.parent.parent.glob(f"*/{escape(here.name)}")]:
        if matching := matching_languages(known := _directions(other), languages):
            # First those whose main direction it is, then `student-reverse` for `student`.
            likeness = SequenceMatcher(None, str(here), str(other)).ratio()
            shown = str(other) if folder.is_absolute() else relpath(other)
            found.append((known[0] not in matching, -likeness, shown))
    return min(found)[-1] if found else None


def _directions(folder: Path) -> Sequence[Languages]:
    with suppress(UserError, OSError):
        if (folder / RECORD).is_file():
            return read_record(folder).directions
        if (folder / SETTINGS).is_file():
            return [each.languages for each in read_settings(folder).directions]
    return ()
