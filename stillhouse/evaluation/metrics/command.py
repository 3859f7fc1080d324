"""A metric of the user's own: a command that prints a score for each line."""

import math
import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from stillhouse.errors import UserError
from stillhouse.evaluation.metrics.base import Metric, Sentences
from stillhouse.files import write_lines

_PLACEHOLDER = re.compile(r"\{(sources|hypotheses|references|source_language|target_language)\}")
_SCRIPTS = (".py", ".sh", ".pl", ".rb", ".js", ".r", ".jl")
# Sentence BLEU deviates by about this many points within a test set.
_POINTS_IN_A_DEVIATION = 20
_SHOWN_LINES = 15


def programs(command: str) -> list[str]:
    """The words that may name the files whose content decides the scores."""
    first, *rest = shlex.split(command)
    return [first, *(word for word in rest if word.lower().endswith(_SCRIPTS))]


@dataclass(frozen=True)
class CommandMetric(Metric):
    """The corpus score is the mean of the lines' scores."""

    command: str = ""
    decimals: int = 3
    checksum: str = ""  # of the command and its programs

    def statistics(self, sentences: Sentences) -> np.ndarray:
        with TemporaryDirectory() as folder:
            printed = self._run(list(self._words(_write(sentences, Path(folder)))))
        scores = [self._number(line) for line in printed.splitlines() if line.strip()]
        if len(scores) != len(sentences.hypotheses):
            raise self._error(
                f"it printed {len(scores):,} scores for {len(sentences.hypotheses):,} lines. "
                "It must print one number for each, and no total."
            )
        return np.column_stack([scores, np.ones(len(scores))])

    def score(self, totals: np.ndarray) -> float:
        return float(totals[0] / totals[1])

    def signature(self, sentences: Sentences) -> str:
        # Without its folders and arguments, which may be private.
        names = " ".join(Path(word).name for word in programs(self.command))
        return f"nrefs:{len(sentences.all_references)}|command:{names}|sha256:{self.checksum}"

    def point(self, statistics: np.ndarray) -> float:
        return float(statistics[:, 0].std()) / _POINTS_IN_A_DEVIATION

    def format(self, value: float, decimals: int) -> str:
        return super().format(value, self.decimals)

    def _words(self, values: Mapping[str, Sequence[str]]) -> Iterator[str]:
        """A word with `{references}` stands once for each reference."""
        for word in map(os.path.expanduser, shlex.split(self.command)):
            for reference in values["references"] if "{references}" in word else [""]:
                own = {name: each[0] for name, each in values.items()} | {"references": reference}
                parts = _PLACEHOLDER.split(word)  # the names are at the odd positions
                yield "".join(own[part] if n % 2 else part for n, part in enumerate(parts))

    def _run(self, words: list[str]) -> str:
        try:
            done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        except OSError as error:
            raise self._error(f"{words[0]} cannot be run: {error.strerror}.") from None
        said = done.stderr.decode(errors="replace").splitlines()
        if done.returncode:
            last = "\n".join(said[-_SHOWN_LINES:])
            raise self._error(f"it failed with exit code {done.returncode}.\n{last}")
        return done.stdout.decode("utf-8-sig", errors="replace")

    def _number(self, line: str) -> float:
        try:
            if math.isfinite(number := float(line)):
                return number
        except ValueError:
            pass
        raise self._error(
            f"it printed {line[:80]!r}, which is not a number. Send other text to standard error."
        )

    def _error(self, problem: str) -> UserError:
        return UserError(f"metrics.{self.name}.command: {problem}")


def _write(sentences: Sentences, folder: Path) -> dict[str, list[str]]:
    """What each placeholder stands for."""

    def file(name: str, lines: Sequence[str]) -> str:
        write_lines(folder / name, lines)
        return str(folder / name)

    numbered = enumerate(sentences.all_references, 1)
    return {
        "sources": [file("sources.txt", sentences.sources)],
        "hypotheses": [file("hypotheses.txt", sentences.hypotheses)],
        "references": [file(f"references{number}.txt", lines) for number, lines in numbered],
        "source_language": [sentences.source_language],
        "target_language": [sentences.language],
    }
