"""The sentences of a test set that were scored, for the report to quote."""

from collections.abc import Sequence
from pathlib import Path

import regex

from stillhouse.evaluation.scripts import script_of
from stillhouse.files import read_lines
from stillhouse.plan.plan import Result
from stillhouse.report.measurements import Measurements, corpus_of

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")


class Texts:
    def __init__(self, measurements: Measurements, result: Result) -> None:
        self.plan, self.corpus, score = measurements.plan, corpus_of(result), result.scores[0]
        self.excluded = set(measurements.overlap(score)["excluded"])
        sources, references = self.plan.sides(self.corpus, score.translation.split)
        more = (self.plan.folder(step) / "translations.txt" for step in score.references or ())
        self.sources, *self.references = map(self._lines, (sources, references, *more))
        count = len(self.sources) + len(self.excluded)
        self.line_numbers = [n + 1 for n in range(count) if n not in self.excluded]
        self.has_spaces = script_of(self.references[0]).has_spaces
        both = zip(self.corpus.languages, (self.sources, self.references[0]), strict=True)
        self.sides = [{"lang": code.replace("_", "-"), "dir": _direction(t)} for code, t in both]

    @property
    def word_pattern(self) -> str:
        """In a syntax that Python's `regex` and JavaScript share."""
        word = r"[\p{L}\p{M}\p{N}]+(?:['’][\p{L}\p{M}]+)*"
        return word if self.has_spaces else r"[\p{L}\p{N}]\p{M}*"

    def translations(self, result: Result) -> list[str]:
        return self._lines(self.plan.folder(result.scores[0].translation) / "translations.txt")

    def _lines(self, path: Path) -> list[str]:
        return [line for n, line in enumerate(read_lines(path)) if n not in self.excluded]


def _direction(lines: Sequence[str]) -> str:
    """Of the whole side. `dir="auto"` would turn a sentence that begins with a Latin name."""
    text = " ".join(lines[:200])
    return "rtl" if len(_RIGHT_TO_LEFT.findall(text)) > len(_LEFT_TO_RIGHT.findall(text)) else "ltr"
