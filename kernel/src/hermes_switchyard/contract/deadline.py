"""Wall-clock deadlines."""

from __future__ import annotations

import time


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._started = time.perf_counter()

    @property
    def elapsed_ms(self) -> float:
        return (time.perf_counter() - self._started) * 1000

    @property
    def remaining(self) -> float:
        return max(0.0, self.seconds - self.elapsed_ms / 1000)

    @property
    def expired(self) -> bool:
        return not self.remaining
