"""Formats that are not read. Each is named, with what to save it as."""

import re
from pathlib import Path

from stillhouse.errors import UserError

_TABLE = "Save it as .xlsx, .csv or .tmx."
_DOCUMENT = "Align its sentences with their translations, and save them as .tmx or .xlsx."
_EXPORT = "Export it as .tmx, .xliff or .po."
ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".zst")
OTHER_FORMATS = {
    suffix: (kind, fix)
    for kind, fix, suffixes in [
        ("a spreadsheet", _TABLE, ".xls .xlsb .numbers .fods"),
        ("a data file", _TABLE, ".arrow .feather .db .sqlite .pkl .yaml .yml"),
        ("a document", _DOCUMENT, ".pdf .doc .docx .odt .rtf .pptx .epub .html .htm .md .tex"),
        ("a subtitle file", _DOCUMENT, ".srt .vtt .ass .ssa .sub"),
        ("a localisation file", _EXPORT, ".mo .pot .resx .strings .properties .sdltm .tbx .ttx"),
        ("XML", f"If it is TMX or XLIFF, name it .tmx or .xliff. {_TABLE}", ".xml .sgm"),
    ]
    for suffix in suffixes.split()
}
# How they begin, for files whose names do not tell.
_OPENINGS = {
    ".xml": re.compile(rb"\s*<(\?xml|tmx|xliff)"),
    ".html": re.compile(rb"(?i)\s*<(!doctype|html)"),
    ".pdf": re.compile(rb"%PDF-"),
    ".rtf": re.compile(rb"\{\\rtf"),
    ".xls": re.compile(rb"\xd0\xcf\x11\xe0"),
    ".srt": re.compile(rb"\s*\d+\s+[\d:,]+ --> "),
    ".zip": re.compile(rb"PK\x03\x04"),
}


def check_format(path: Path, suffix: str) -> None:
    if path.name.startswith("~$") and suffix in (".xlsx", ".xlsm") and path.stat().st_size < 1000:
        raise UserError(f"{path} is the lock file of an open document. Give {path.name[2:]}.")
    if suffix in ARCHIVES:
        raise UserError(f"{path} is an archive. Unpack it, and give the corpus inside.")
    if suffix in OTHER_FORMATS:
        kind, fix = OTHER_FORMATS[suffix]
        raise UserError(f"{path} is {kind} ({suffix}), which is not read. {fix}")


def check_opening(path: Path, opening: bytes) -> None:
    text = opening.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # in any kind of Unicode
    check_format(path, next((kind for kind in _OPENINGS if _OPENINGS[kind].match(text)), ""))
