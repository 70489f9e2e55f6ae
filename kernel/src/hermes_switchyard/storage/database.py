"""A versioned SQLite file: an older one is migrated, a newer one left untouched and a corrupt one set aside."""

from __future__ import annotations

import json
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .errors import StorageError, newer_format
from .journal import wal_is_safe

if TYPE_CHECKING:
    import sqlite3  # otherwise on use, to keep it off the path of start-up

_log = logging.getLogger(__name__)

_WRONG_TABLES = ("no such table", "no such column", "table ")  # the file is not what its version says

open_connections: list[str] = []
"""A fork waits until there are none: SQLite's record of their locks would outlive them in the child."""


class Database(NamedTuple):
    """Each block has a connection of its own, so threads, forks and processes can share the file.

    Whatever goes wrong with the file, in opening it or inside a block, is raised as `StorageError`.
    """

    path: Path
    migrations: Sequence[Sequence[str]]
    """For each version, the statements that lead to it from the one before. Only ever add to the end."""
    pragmas: Sequence[str] = ()
    """For every connection that writes, such as `secure_delete = ON`."""
    busy_seconds: float = 1.0

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One snapshot, with empty tables if nothing was ever written. It creates no file."""
        with self._explained():
            if self.path.exists():
                with self._connect("ro") as db:
                    db.execute("BEGIN")
                    if self._is_current(db):  # nearly always, and then one connection is enough
                        yield db
                        return
            version = self._stored_version()
            if version is not None and version < len(self.migrations):
                with self.writing():
                    pass
            with self._connect("memory" if version is None else "ro") as db:
                db.execute("BEGIN")
                self._migrate(db)
                yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. If it meets damage, the file is set aside so that the next one starts afresh."""
        with self._explained():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Never open a file that exists: closing any handle on it would release this process's SQLite locks.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
            opened = self.path.stat()
        try:
            with self._explained():
                self._stored_version()  # even closing a writable connection could change a newer version's file
                with self._connect("rw") as db:
                    self._configure(db)
                    db.execute("BEGIN IMMEDIATE")
                    self._migrate(db)
                    yield db
                    db.commit()
        except StorageError as error:
            if error.problem == "corrupt":
                self._set_aside(opened)
            raise

    def write(self, change: Callable[[sqlite3.Connection], object]) -> None:
        """`writing`, and once more in a new file if the old one proves corrupt."""
        try:
            with self.writing() as db:
                change(db)
        except StorageError as error:
            if error.problem != "corrupt":
                raise
            with self.writing() as db:
                change(db)

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        import sqlite3

        uri = ":memory:" if mode == "memory" else f"{self.path.absolute().as_uri()}?mode={mode}"
        open_connections.append(uri)
        try:
            with closing(sqlite3.connect(uri, uri=True, timeout=self.busy_seconds, isolation_level=None)) as db:
                yield db
        finally:
            open_connections.remove(uri)

    def _configure(self, db: sqlite3.Connection) -> None:
        import sqlite3

        for pragma in ("synchronous = NORMAL", *self.pragmas):
            db.execute(f"PRAGMA {pragma}")
        # A file that has a log keeps it, since another process may be using it.
        if wal_is_safe(self.path):
            with suppress(sqlite3.OperationalError):  # some file systems refuse, and the rollback journal serves
                db.execute("PRAGMA journal_mode = WAL")

    def _stored_version(self, mode: str = "ro") -> int | None:
        """`None` if there are no tables yet."""
        import sqlite3

        if not self.path.exists():
            return None
        try:
            with self._connect(mode) as db:
                version = self._version(db)
                return version if version or db.execute("SELECT 1 FROM sqlite_master").fetchone() else None
        except sqlite3.OperationalError as error:
            if mode == "ro" and error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK:
                return self._stored_version("rw")  # a killed writer left a journal, which only a writer can undo
            raise

    def _is_current(self, db: sqlite3.Connection) -> bool:
        import sqlite3

        try:
            return self._version(db) == len(self.migrations)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                raise
            return False

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self.migrations):
            raise newer_format(self.path, version, len(self.migrations))
        return version

    def _migrate(self, db: sqlite3.Connection) -> None:
        if due := self.migrations[self._version(db) :]:
            for statement in chain(*due):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(self.migrations)}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        import sqlite3

        try:
            yield
        except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            garbled = isinstance(error, json.JSONDecodeError) or str(error).startswith(_WRONG_TABLES)
            if garbled or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                message = f"{self.path} is corrupt ({error}). The first write that meets the damage sets it aside."
                raise StorageError("corrupt", message) from error
            message = f"{self.path} cannot be used: {error}"
            raise StorageError("busy" if code == sqlite3.SQLITE_BUSY else "unavailable", message) from error

    def _set_aside(self, opened: os.stat_result) -> None:
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        aside = self.path.with_stem(f"{self.path.stem}.corrupt-{stamp}")
        with suppress(OSError):
            if os.path.samestat(opened, self.path.stat()):  # or another process has replaced it already
                for suffix in ("-wal", "-shm", "-journal", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{suffix}").rename(f"{aside}{suffix}")
                _log.warning("%s is corrupt, and was set aside as %s", self.path, aside.name)
