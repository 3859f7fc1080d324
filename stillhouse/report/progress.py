"""An experiment's progress in words."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Running:
    kind: str
    label: str
    detail: str = ""
    seconds: float = 0.0
    seconds_left: float = 0.0

    def __str__(self) -> str:
        return f"{self.kind} {self.label}" + (f" ({self.detail})" if self.detail else "")


@dataclass(frozen=True)
class TimeLeft:
    seconds: float
    is_complete: bool  # else some trainings are like none that has begun, and are not counted

    def __str__(self) -> str:
        bound = "about" if self.is_complete else "at least"
        return f"{bound} {duration(self.seconds)} of training left"


def progress_line(done: int, total: int, running: Iterable[Running], left: TimeLeft | None) -> str:
    jobs = sorted(running, key=lambda job: -job.seconds_left)
    parts = [f"{done:,}/{total:,} jobs", str(left or ""), *map(str, jobs[:1])]
    parts.append(f"{len(jobs) - 1} more running" if jobs[1:] else "")
    return " | ".join(filter(None, parts))


def duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return f"{minutes} min" if minutes < 100 else f"{minutes / 60:,.1f} h"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"
