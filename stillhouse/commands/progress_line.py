"""One line of progress for a whole run."""

import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from stillhouse.report.progress import progress_line
from stillhouse.running.experiment import Experiment
from stillhouse.running.status import running_jobs, training_time_left


class ProgressLine:
    """It is redrawn on a terminal. Elsewhere a new one is printed now and then."""

    def __init__(self) -> None:
        self._counts, self._ended = (0, 0), threading.Event()
        self._drawing = threading.Lock()

    def __enter__(self) -> Callable[[int, int], None]:
        threading.Thread(target=self._keep_showing, daemon=True).start()
        return self._count

    def __exit__(self, *error: object) -> None:
        with self._drawing:
            self._ended.set()
            if sys.stderr.isatty():
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _count(self, done: int, total: int) -> None:
        self._counts = done, total
        if done >= total:
            self.__exit__()

    def _keep_showing(self) -> None:
        while not self._ended.wait(1 if sys.stderr.isatty() else 30):
            if Experiment.latest and self._counts[1]:
                plan = Experiment.latest.plan
                with self._drawing, suppress(OSError):
                    running = running_jobs(plan)
                    left = training_time_left(plan, running)
                    self._show(progress_line(*self._counts, running.values(), left))

    def _show(self, line: str) -> None:
        if self._ended.is_set():
            return
        if sys.stderr.isatty():
            # The cursor goes back to the start, so that any other message writes over the line.
            line = f"\x1b[K{line[: shutil.get_terminal_size().columns - 1]}\r"
        print(line, end="" if sys.stderr.isatty() else "\n", file=sys.stderr, flush=True)
