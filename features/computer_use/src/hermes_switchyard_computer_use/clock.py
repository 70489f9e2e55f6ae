"""A run's deadline and the user's interrupt."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent import futures
from typing import TypeVar

from .errors import RunError

T = TypeVar("T")
_POLL_SECONDS = 0.05  # Hermes's interrupt is a flag, with nothing to wait on


class Clock:
    """Use it on the tool's own thread: Hermes keeps its interrupt per thread."""

    def __init__(self, seconds: float, interrupted: Callable[[], bool] = lambda: False) -> None:
        self._started = time.perf_counter()
        self._seconds = seconds
        self._interrupted = interrupted

    @property
    def elapsed_ms(self) -> float:
        return (time.perf_counter() - self._started) * 1000

    @property
    def remaining(self) -> float:
        return self._seconds - self.elapsed_ms / 1000

    def check(self) -> None:
        if self._interrupted():
            raise RunError("interrupted", "interrupted")
        if self.remaining <= 0:
            raise RunError("deadline", "deadline_exceeded", "deadline_exceeded")

    def result(self, future: futures.Future[T]) -> T:
        """Wait for work on another thread, and cancel it if the run must stop."""
        try:
            while not futures.wait([future], _POLL_SECONDS).done:
                self.check()
        except BaseException:
            future.cancel()
            raise
        return future.result()
