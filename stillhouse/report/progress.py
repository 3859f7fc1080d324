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


def progress_line(done: int, total: int, running: Iterable[Running], seconds: float | None) -> str:
    jobs = sorted(running, key=lambda job: -job.seconds_left)
    parts = [f"{done:,}/{total:,} jobs", time_left(seconds) if seconds else "", *map(str, jobs[:1])]
    parts.append(f"{len(jobs) - 1} more running" if jobs[1:] else "")
    return " | ".join(filter(None, parts))


def time_left(seconds: float) -> str:
    return f"about {duration(seconds)} of training left"


def duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return f"{minutes} min" if minutes < 100 else f"{minutes / 60:,.1f} h"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"
