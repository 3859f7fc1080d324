"""Where the benchmarks run, and at what size."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from stillhouse.files import staged_folder


@dataclass(frozen=True)
class Bench:
    work: Path
    peers: Path  # holds an environment for each peer
    threads: int
    quick: bool  # a toy size, which shows only that a row runs

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder that `make` fills the first time that any row asks for it."""
        folder = self.work / name
        if not folder.exists():
            say(f"Making {folder}")
            with staged_folder(folder) as staging:
                make(staging)
        return folder


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
