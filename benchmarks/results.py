"""How the measured figures are stored and printed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

Unit = Literal["tokens/s", "sentences/s", "s", "ms", "MB", "perplexity"]
COLUMNS = "Work", "Stillhouse", "Against", "Ratio", "Peak MB", "BLEU"


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    megabytes: float | None = None
    bleu: float | None = None


@dataclass(frozen=True)
class Comparison:
    work: str
    unit: Unit
    ours: Figure
    other: Figure | None = None

    @property
    def ratio(self) -> float | None:
        """How many times as fast as the other we are."""
        if self.other is None:
            return None
        quotient = self.ours.value / self.other.value
        return quotient if self.unit.endswith("/s") else 1 / quotient


@dataclass(frozen=True)
class Result:
    machine: str
    comparisons: list[Comparison]

    def save(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(TypeAdapter(Result).dump_json(self, indent=2))

    @staticmethod
    def load(path: Path) -> "Result":
        return TypeAdapter(Result).validate_json(path.read_bytes())


def table(results: Sequence[Result]) -> str:
    """Markdown. Memory and BLEU are ours, then the other's."""
    lines = [list(COLUMNS), ["---"] * len(COLUMNS)]
    for result in results:
        for index, comparison in enumerate(result.comparisons):
            cells = _cells(comparison)
            if index and result.comparisons[index - 1].work == comparison.work:
                cells[:2] = "", ""
            lines.append(cells)
    machines = "; ".join(dict.fromkeys(result.machine for result in results))
    return "\n".join([*(f"| {' | '.join(cells)} |" for cells in lines), "", machines])


def _cells(comparison: Comparison) -> list[str]:
    ours, other = comparison.ours, comparison.other
    figures = [ours, other] if other else [ours]
    return [
        comparison.work,
        f"{_number(ours.value)} {comparison.unit}",
        f"{other.name}: {_number(other.value)}" if other else "",
        f"{comparison.ratio:.2f}" if other else "",
        _joined([figure.megabytes for figure in figures], ",.0f"),
        _joined([figure.bleu for figure in figures], ".1f"),
    ]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _joined(values: Sequence[float | None], style: str) -> str:
    return " / ".join(format(value, style) for value in values if value is not None)
