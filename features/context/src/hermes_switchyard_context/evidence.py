"""The originals of whatever was cut or anchored: redacted, bounded and readable only by their owner."""

from __future__ import annotations

import hashlib
import re
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hermes_switchyard import text_of
from hermes_switchyard.storage import Database, StorageError

from .settings import ContextKit

LIVE_SECONDS = 30 * 24 * 3600
"""A conversation counts as live, and can be resumed with all its evidence, for this long after its last turn."""

_ID = re.compile(r"ev_[0-9a-f]{16}\b")
_TABLES = (
    "CREATE TABLE IF NOT EXISTS evidence (id TEXT PRIMARY KEY, body BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS holds (id TEXT PRIMARY KEY, until REAL NOT NULL)",
)
_USED = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


class StoreError(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def evidence_id(text: str) -> str:
    return f"ev_{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}"


def ids_in(text: str) -> list[str]:
    return _ID.findall(text)


class Store:
    """Redaction is slow, so `reserve` only secures the room and `settle` does the writing."""

    def __init__(
        self,
        folder: Callable[[], Path],
        redact: Callable[[str], str],
        limit: Callable[[], int],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._folder, self._redact, self._limit, self._clock = folder, redact, limit, clock
        self._pending: dict[str, str] = {}
        self._settling = threading.Lock()

    def reserve(self, *texts: str) -> None:
        """Promise to keep each text under its `evidence_id`, or raise `StoreError`."""
        new = {evidence_id(text): text for text in texts}
        wanted = sum(map(len, {**self._pending, **new}.values()))
        with self._database() as database:
            self._hold(database, new)
            if not self._make_room(database, wanted):
                raise StoreError("store_full")
        self._pending |= new

    def settle(self) -> None:
        """Write what was reserved. After a failure it stays in memory, and the next call tries again."""
        with self._settling:
            if pending := dict(self._pending):
                rows = [(key, zlib.compress(self._redact(text).encode())) for key, text in pending.items()]
                with self._database() as database:
                    database.executemany("INSERT OR REPLACE INTO evidence VALUES (?, ?)", rows)
                for key in pending:
                    del self._pending[key]

    def hold(self, messages: Iterable[Mapping[str, Any]]) -> None:
        """Keep everything that a live conversation's messages point to."""
        if keys := {key for message in messages for key in ids_in(text_of(message.get("content")))}:
            with self._database() as database:
                self._hold(database, keys)

    def read(self, key: str) -> str | None:
        if (text := self._pending.get(key)) is not None:
            return self._redact(text)
        with self._database() as database:
            row = database.execute("SELECT body FROM evidence WHERE id = ?", (key,)).fetchone()
        return zlib.decompress(row[0]).decode() if row else None

    def _hold(self, database: sqlite3.Connection, keys: Iterable[str]) -> None:
        until = self._clock() + LIVE_SECONDS
        database.executemany("INSERT OR REPLACE INTO holds VALUES (?, ?)", [(key, until) for key in keys])

    def _make_room(self, database: sqlite3.Connection, wanted: int) -> bool:
        """Evict what nothing live points to, oldest first, and only as much as it takes."""
        while database.execute(_USED).fetchone()[0] + wanted > self._limit():
            lapsed = "SELECT id FROM holds WHERE until < ? ORDER BY until LIMIT 16"
            if not (keys := database.execute(lapsed, (self._clock(),)).fetchall()):
                return False
            database.executemany("DELETE FROM evidence WHERE id = ?", keys)
            database.executemany("DELETE FROM holds WHERE id = ?", keys)
        return True

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            database = Database(self._folder() / "evidence-v1.sqlite3", [_TABLES], ["secure_delete = ON"])
            with database.writing() as connection:
                yield connection
        except (OSError, StorageError) as error:
            raise StoreError("store_unavailable") from error


def store_of(kit: ContextKit) -> Store:
    return kit.shared(_open)


def _open(kit: ContextKit) -> Store:
    return Store(lambda: kit.data_dir, kit.redact, lambda: kit.settings.context_store_megabytes * 2**20)
