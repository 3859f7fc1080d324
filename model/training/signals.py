"""Holds SIGTERM and Ctrl-C back until the training is in a state that can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any


class _Abandoned(BaseException):
    """Not an Exception, so that the work it breaks off cannot swallow it."""


class StopSignals:
    """While entered, any number of signals only set `received`."""

    def __init__(self) -> None:
        self.received = False
        self._abandon = False
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> "StopSignals":
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGTERM, signal.SIGINT:
                self._previous[number] = signal.signal(number, self._receive)
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    @contextmanager
    def abandoning(self) -> Iterator[None]:
        """A signal ends this block at once. It is for long work that changes no state."""
        with suppress(_Abandoned):
            try:
                self._abandon = True
                yield
            finally:
                self._abandon = False

    def _receive(self, number: int, frame: FrameType | None) -> None:
        self.received = True
        if self._abandon:
            self._abandon = False
            raise _Abandoned
