"""Take receipts off the turn's path: a bounded queue, and a thread that lives while there is work."""

from __future__ import annotations

import atexit
import logging
import math
import os
import threading
from collections import deque
from contextlib import suppress
from itertools import islice
from pathlib import Path
from weakref import WeakSet

from ..contract.background import after_fork
from ..contract.receipt import Receipt, ReceiptsError

QUEUE_LIMIT = 100_000
_BATCH = 2_000
_TRIES_AT_EXIT = 3  # a lock that is held for longer must not keep the process from ending
_LINGER_SECONDS = 0.25  # a turn's receipts share one transaction, after its hooks have returned

_log = logging.getLogger(__name__)


class _AtExit(logging.Handler):
    """`hermes -z` skips `atexit`, but first has `logging` flush every handler there is."""

    def __init__(self) -> None:
        super().__init__()
        self.writers: WeakSet[Writer] = WeakSet()
        self._covered = 0
        atexit.register(self.flush)
        after_fork(self.writers.clear)  # what the parent has queued is the parent's to store

    def cover_worker_process(self) -> None:
        """A forked `multiprocessing` worker skips both, and runs only that module's own finalizers."""
        from multiprocessing.util import Finalize

        if self._covered != os.getpid():
            self._covered = os.getpid()
            Finalize(None, self.flush, exitpriority=0)

    def flush(self) -> None:
        for writer in list(self.writers):
            writer.flush(wait_for_lock=False)


_at_exit = _AtExit()


def flush_all() -> None:
    """A command that embeds Hermes has two writers for one profile: its own and the plugin's."""
    _at_exit.flush()


class Writer:
    """Safe across threads and processes. It touches nothing until the first write."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._queue: deque[Receipt] = deque()
        self._changed = threading.Condition()
        self._hurry = threading.Event()
        self._thread: threading.Thread | None = None
        self._settled = 0
        self._locked_out = 0
        self._problem = ""
        self.dropped = 0
        """How many receipts were lost to a full queue or a file that could not be written."""
        _at_exit.writers.add(self)

    def write(self, receipt: Receipt) -> None:
        """Never blocks and never raises."""
        with self._changed:
            if len(self._queue) >= QUEUE_LIMIT:
                self.dropped += 1
                return
            self._queue.append(receipt)
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._run, name="switchyard-receipts", daemon=True)
                with suppress(RuntimeError):  # Python is exiting, or out of threads: `flush` stands in
                    self._thread.start()

    def flush(self, timeout: float = 2.0, *, wait_for_lock: bool = True) -> bool:
        """Wait for what was written so far. False if some of it is still queued."""
        with self._changed:
            target = self._settled + len(self._queue)
            if self._queue and not (self._thread and self._thread.is_alive()):
                self._store(list(self._queue))
            if self._queue:
                self._hurry.set()
            tries = math.inf if wait_for_lock else _TRIES_AT_EXIT
            self._changed.wait_for(lambda: self._settled >= target or self._locked_out >= tries, timeout)
            return self._settled >= target

    def close(self) -> None:
        """The thread ends by itself once the queue is empty."""
        self.flush()

    def _run(self) -> None:
        _at_exit.cover_worker_process()
        self._hurry.wait(_LINGER_SECONDS)
        while True:
            with self._changed:
                batch = list(islice(self._queue, _BATCH))
                if not batch:
                    self._thread = None
                    self._hurry.clear()
                    return
            self._store(batch)
            if len(batch) < _BATCH and self._queue:
                self._hurry.wait(_LINGER_SECONDS)

    def _store(self, batch: list[Receipt]) -> None:
        problem = ""
        try:
            if not _append(self._folder, batch):
                with self._changed:  # another process holds the lock: the batch stays queued
                    self._locked_out += 1
                    self._changed.notify_all()
                return
        except Exception as error:
            problem = str(error)
            if problem != self._problem:
                _log.warning("Switchyard is dropping receipts: %s", problem)
        with self._changed:
            self._problem, self._locked_out = problem, 0
            self.dropped += len(batch) if problem else 0
            self._settled += len(batch)
            for _ in batch:
                self._queue.popleft()
            self._changed.notify_all()


def _append(folder: Path, batch: list[Receipt]) -> bool:
    from . import rows, store  # imported here, off the path of start-up and of turns

    storable = []
    for receipt in batch:
        with suppress(Exception):  # one malformed receipt must not cost the others
            storable.append(rows.to_row(receipt))
    try:
        store.append(folder, storable)
    except ReceiptsError as error:
        if error.reason == "receipts_busy":
            return False
        raise
    return True
