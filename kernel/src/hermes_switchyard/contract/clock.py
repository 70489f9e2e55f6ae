"""The time of day, which a replay sets to the time of the recording."""

from __future__ import annotations

import time
from contextvars import ContextVar

recorded_time: ContextVar[float | None] = ContextVar("switchyard_recorded_time", default=None)


def now() -> float:
    """Seconds since the epoch. For anything about caches and pauses, in place of `time.time`."""
    recorded = recorded_time.get()
    return time.time() if recorded is None else recorded
