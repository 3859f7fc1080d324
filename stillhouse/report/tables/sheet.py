"""A finished table as text, which Markdown, LaTeX and HTML each only have to dress."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from stillhouse.config.tables import Typeset
from stillhouse.plan.tables import Headings

BETTER, WORSE = "↑", "↓"


class WithLatex(str):
    """Text that the user has also written in LaTeX."""

    latex: str

    def __new__(cls, text: str, latex: str) -> "WithLatex":
        made = super().__new__(cls, text)
        made.latex = latex
        return made


def worded(wording: str | Typeset) -> str:
    return wording if isinstance(wording, str) else WithLatex(wording.text, wording.latex)


@dataclass(frozen=True)
class Cell:
    """The parts that a cell lacks are empty."""

    value: str = ""
    deviation: str = ""  # ± 0.2
    mark: str = ""  # the paired test's arrow, or the letter of a time's machine
    interval: str = ""  # [33.1, 35.9]
    published: str = ""  # (34.6)
    best: bool = False
    test: str = ""  # +1.20, p = 0.003, which only the report has room for


@dataclass(frozen=True)
class Row:
    headings: Headings
    cells: list[Cell]


@dataclass(frozen=True)
class Note:
    text: str
    code: str = ""  # ends the note, verbatim


@dataclass(frozen=True)
class Sheet:
    name: str
    title: str
    row_titles: Headings
    columns: list[Headings]
    blocks: list[list[Row]]  # a rule divides them
    notes: list[Note] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return [row for block in self.blocks for row in block]


def spans(columns: Sequence[Headings]) -> list[list[tuple[str, int]]]:
    """For each level of the header, its headings and how many columns each covers."""
    return [
        [(path[-1], len(list(run))) for path, run in groupby(c[: level + 1] for c in columns)]
        for level in range(len(columns[0]))
    ]


def without_repeats(rows: Sequence[Row]) -> list[Headings]:
    """The rows' headings, blank where an outer one only repeats the row above."""
    shown: list[Headings] = []
    above: Headings = ()
    for row in rows:
        same = [row.headings[: n + 1] == above[: n + 1] for n in range(len(row.headings))]
        shown.append(tuple("" if s else text for text, s in zip(row.headings, same, strict=True)))
        above = row.headings
    return shown
