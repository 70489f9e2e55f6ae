"""Threads that a caller can stop waiting for, and that neither the end of the process nor a fork can trip over."""

from __future__ import annotations

import atexit
import contextvars
import importlib
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from ..storage.database import open_connections
from .deadline import Deadline

T = TypeVar("T")

_IDLE_SECONDS = 30
_SETTLE_SECONDS = 5  # only a bound: what is waited for takes milliseconds, or a moment while a model loads


class ProcessEnding(SystemExit):
    """Unwinds a background job. It is no fault."""


class _Workers:
    """Daemon threads on demand. The standard executor joins at exit, so one hung job would hang Hermes."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)
        self.running: set[object] = set()

    def submit(self, function: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # a job cannot be called off, so `cancel` must not kill its worker
        context = contextvars.copy_context()  # Hermes keeps the serving profile's home and keys there

        def job() -> None:
            try:
                try:
                    result = context.run(function)
                finally:
                    self.running.discard(future)
                    self._idle.release()  # before the caller wakes, so that its next job finds this thread
            except BaseException as error:  # SystemExit in a feature is a fault like any other
                future.set_exception(error)
            else:
                future.set_result(result)

        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="switchyard-worker", daemon=True).start()
        self.running.add(future)
        self._jobs.put(job)
        return future

    def _work(self) -> None:
        while True:
            try:
                self._jobs.get(timeout=_IDLE_SECONDS)()
            except queue.Empty:
                if self._idle.acquire(blocking=False):
                    return


class _NativeCalls:
    """The threads that are inside a C++ or Rust library, and a door that can be shut on more."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._changed = threading.Condition()
        self._inside = 0
        self._forks = 0
        self._ending = False

    def enter(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._forks)
            if self._ending and threading.current_thread() is not threading.main_thread():
                raise ProcessEnding
            self._inside += 1

    def leave(self) -> None:
        with self._changed:
            self._inside -= 1
            self._changed.notify_all()

    def shut_for_exit(self) -> None:
        with self._changed:
            self._ending = True
            self._changed.wait_for(lambda: not self._inside, _SETTLE_SECONDS)

    def shut_for_fork(self) -> None:
        with self._changed:
            self._forks += 1
            self._changed.wait_for(lambda: not self._inside, _SETTLE_SECONDS)

    def reopen(self) -> None:
        with self._changed:
            self._forks -= 1
            self._changed.notify_all()


_workers, _native = _Workers(), _NativeCalls()
in_background = _workers.submit


@contextmanager
def native_call() -> Iterator[None]:
    """Put this round each short call into a C++ or Rust library that may run off the main thread. Do not nest it.

    Python ends a daemon thread where it stands, which inside such a library aborts the process. So the end of the
    process waits for the calls under way, and a later one raises `SystemExit` in its thread.
    """
    _native.enter()
    try:
        yield
    finally:
        _native.leave()


def after_fork(reset: Callable[[], object]) -> None:
    """Call `reset` in each forked child, which has none of its parent's threads."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


def _before_fork() -> None:
    """A child would inherit the locks of a native call, a database or an import, and nobody to release them."""
    _native.shut_for_fork()
    importing = getattr(importlib._bootstrap, "_module_locks", ())
    clock = Deadline(_SETTLE_SECONDS)
    while (open_connections or (_workers.running and importing)) and not clock.expired:
        time.sleep(0.002)


atexit.register(_native.shut_for_exit)
after_fork(_workers.reset)
after_fork(_native.reset)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_native.reopen)
