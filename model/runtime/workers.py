"""Threads that share an update. A small model's kernels are too short to split well, so each
thread runs whole kernels on its own part of the work. torch releases Python's lock meanwhile."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import torch

MOST_WORKERS = 4  # more would queue for Python's lock
# Products narrower than this gain nothing from being split over threads, and on a busy machine
# lose a hundredfold while the threads wait for each other.
WIDTH_FOR_THREADS = 512
_FEWEST_TOKENS = 512  # for each worker


@dataclass(frozen=True)
class Workers:
    count: int = 1
    pool: ThreadPoolExecutor | None = None

    def each[T](self, function: Callable[[int], T]) -> list[T]:
        """Calls the function with each worker's number. Worker 0 is the calling thread."""
        others = [self.pool.submit(function, n) for n in range(1, self.count)] if self.pool else []
        return [function(0), *(other.result() for other in others)]


ALONE = Workers()


@contextmanager
def shared_threads(device: torch.device, width: int, tokens: int) -> Iterator[Workers]:
    """Divides torch's threads among the workers that suit batches of that many tokens."""
    threads = torch.get_num_threads()
    most = min(threads, MOST_WORKERS, max(tokens // _FEWEST_TOKENS, 1))
    if most == 1 or device.type != "cpu" or width >= WIDTH_FOR_THREADS:
        yield ALONE
        return
    torch.set_num_threads(threads // most)  # new threads inherit this
    try:
        with ThreadPoolExecutor(most - 1, "", torch.set_flush_denormal, (True,)) as pool:
            yield Workers(most, pool)
    finally:
        torch.set_num_threads(threads)
