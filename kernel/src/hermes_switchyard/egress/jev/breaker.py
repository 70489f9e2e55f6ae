"""Stops asking a service that keeps failing, and lets one request probe it later."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

ACCOUNT_FAULTS = frozenset({"authentication_failed", "out_of_credit"})

_FAILURES_TO_OPEN = 3
_PAUSE_SECONDS = 30
_ACCOUNT_PAUSE_SECONDS = 300


class Breaker:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._failures = 0
        self._pause = 0.0
        self._probe_at = 0.0

    @property
    def is_open(self) -> bool:
        return bool(self._pause)

    def admits(self) -> bool:
        with self._lock:
            if self._clock() < self._probe_at:
                return False
            self._probe_at = self._clock() + self._pause
            return True

    def succeeded(self) -> None:
        with self._lock:
            self._failures, self._pause, self._probe_at = 0, 0.0, 0.0

    def failed(self, reason: str) -> None:
        with self._lock:
            self._failures += 1
            if reason in ACCOUNT_FAULTS:
                self._pause = _ACCOUNT_PAUSE_SECONDS
            elif self._failures >= _FAILURES_TO_OPEN:
                self._pause = _PAUSE_SECONDS
            self._probe_at = self._clock() + self._pause
