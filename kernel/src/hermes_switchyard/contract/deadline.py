"""The clock: wall-clock deadlines, and threads that a caller can stop waiting for."""

from __future__ import annotations

import contextvars
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

_IDLE_SECONDS = 30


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


class _Workers:
    """Daemon threads on demand. The standard executor joins at exit, so one hung job would hang Hermes."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, function: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # a job cannot be called off, so `cancel` must not kill its worker
        context = contextvars.copy_context()  # Hermes keeps the serving profile's home and keys there

        def job() -> None:
            try:
                try:
                    result = context.run(function)
                finally:
                    self._idle.release()  # before the caller wakes, so that its next job finds this thread
            except BaseException as error:  # SystemExit in a feature is a fault like any other
                future.set_exception(error)
            else:
                future.set_result(result)

        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="switchyard-worker", daemon=True).start()
        self._jobs.put(job)
        return future

    def _work(self) -> None:
        while True:
            try:
                self._jobs.get(timeout=_IDLE_SECONDS)()
            except queue.Empty:
                if self._idle.acquire(blocking=False):
                    return


in_background = _Workers().submit
