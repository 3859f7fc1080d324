"""Figures beside their targets: how they are stored and printed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

Unit = Literal["tokens/s", "sentences/s", "s", "ms", "MB"]
COLUMNS = "Work", "Stillhouse", "Against", "Ratio", "Target", "Peak MB", "BLEU"


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    megabytes: float | None = None
    bleu: float | None = None


@dataclass(frozen=True)
class Target:
    at_least: float | None = None  # times as fast
    at_most: float | None = None  # times the cost
    no_more_memory: bool = False
    bleu_loss: float | None = None


@dataclass(frozen=True)
class Comparison:
    work: str
    unit: Unit
    ours: Figure
    other: Figure
    target: Target = Target()

    @property
    def ratio(self) -> float:
        """How many times as fast we are; under an `at_most` target, how many times the cost."""
        quotient = self.ours.value / self.other.value
        speed = quotient if self.unit.endswith("/s") else 1 / quotient
        return speed if self.target.at_most is None else 1 / speed

    def verdicts(self) -> Iterator[tuple[str, bool]]:
        target, ours, other = self.target, self.ours, self.other
        if target.at_least is not None:
            yield f"≥ {target.at_least:g}", self.ratio >= target.at_least
        if target.at_most is not None:
            yield f"cost ≤ {target.at_most:g}", self.ratio <= target.at_most
        if target.no_more_memory:
            assert ours.megabytes and other.megabytes
            yield "no more memory", ours.megabytes <= other.megabytes
        if target.bleu_loss is not None:
            assert ours.bleu is not None and other.bleu is not None
            yield f"BLEU loss ≤ {target.bleu_loss:g}", other.bleu - ours.bleu <= target.bleu_loss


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
    verdicts = (f"{text}: {'met' if met else '**missed**'}" for text, met in comparison.verdicts())
    return [
        comparison.work,
        f"{_number(ours.value)} {comparison.unit}",
        f"{other.name}: {_number(other.value)}",
        f"{comparison.ratio:.2f}",
        "; ".join(verdicts),
        _both(ours.megabytes, other.megabytes, ",.0f"),
        _both(ours.bleu, other.bleu, ".1f"),
    ]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _both(ours: float | None, other: float | None, style: str) -> str:
    return " / ".join(format(value, style) for value in (ours, other) if value is not None)
