"""What a person who watches a training is told."""

import time
from dataclasses import dataclass

from .history import History, Validation


@dataclass(frozen=True)
class Progress:
    update: int
    updates: int
    epoch: float
    loss: float
    tokens_per_second: float
    seconds_left: float
    validation: Validation | None  # set when one was just made


class Throughput:
    """Speed since this process took the training up, validations included."""

    def __init__(self, history: History) -> None:
        self.earlier_seconds, self.earlier_updates = history.seconds, history.updates
        self.start, self.tokens = time.perf_counter(), 0

    def seconds(self) -> float:
        return self.earlier_seconds + self._elapsed()

    def tokens_per_second(self) -> float:
        return self.tokens / self._elapsed()

    def seconds_left(self, update: int, updates: int) -> float:
        done = update - self.earlier_updates
        return self._elapsed() / done * (updates - update) if done else 0.0

    def _elapsed(self) -> float:
        return time.perf_counter() - self.start
