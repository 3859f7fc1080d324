"""A table in Markdown that also reads well as plain text."""

import re
import textwrap
from collections.abc import Sequence

from stillhouse.report.tables.sheet import Cell, Note, Sheet, without_repeats

WIDTH = 108
# Only what would be taken for markup, so that `test_set` and `p < 0.05` stay readable.
_MARKUP = re.compile(r"[\\`*|~$#]|<(?! )|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[]")
_BLOCK_START = re.compile(r"^(\d+(?=[.)] )|(?=[>]|[-+=]+(?: |$)))")


def markdown(sheet: Sheet) -> str:
    headings = [shown for block in sheet.blocks for shown in without_repeats(block)]
    left = [
        [escape(title), *(escape(row[level]) for row in headings)]
        for level, title in enumerate(sheet.row_titles)
    ]
    rows = sheet.rows
    right = [
        [escape(" ".join(column)), *_aligned([row.cells[index] for row in rows])]
        for index, column in enumerate(sheet.columns)
    ]
    columns = []
    for header, *texts in left + right:
        width = max(3, len(header), *map(len, texts))
        columns.append([text.ljust(width) for text in (header, "-" * width, *texts)])
    lines = [f"| {' | '.join(line)} |" for line in zip(*columns, strict=True)]
    notes = [line for note in sheet.notes for line in _note(note)]
    return "\n".join([f"### {escape(sheet.title)}", "", *lines, "", *notes])


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _aligned(cells: Sequence[Cell]) -> list[str]:
    """A column's cells, padded so that each of their parts lines up."""
    pad = "  " if any(cell.best for cell in cells) else ""
    values = [f"**{cell.value}**" if cell.best else escape(cell.value) + pad for cell in cells]
    width = max(map(len, values))
    parts = [[value.rjust(width) for value in values]]
    for name in ("deviation", "mark", "interval", "published"):
        texts = [escape(getattr(cell, name)) for cell in cells]
        if width := max(map(len, texts)):
            parts.append([text.ljust(width) for text in texts])
    return [" ".join(texts) for texts in zip(*parts, strict=True)]


def _note(note: Note) -> list[str]:
    wrapped = textwrap.wrap(note.text, WIDTH - 2, break_long_words=False, break_on_hyphens=False)
    lines = [_BLOCK_START.sub(r"\1\\", escape(line)) for line in wrapped]
    if note.code and len(lines[-1]) + len(note.code) + 5 <= WIDTH:
        lines[-1] += f" `{note.code}`"
    elif note.code:
        lines.append(f"`{note.code}`")
    return [("  " if index else "- ") + line for index, line in enumerate(lines)]
