"""The receipts file: its schema, who may open it, and what happens when it is damaged."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..contract.receipt import ReceiptsError

FILENAME = "receipts.db"
VERSION = 1
KEEP_DAYS = 90
MAX_BYTES = 512 * 2**20
DAY = 86_400
SPANS = (600, 7_200, DAY, 10 * DAY)
"""Seconds per rollup. Each divides the next, so a dozen or fewer of each cover any window."""

_BUSY_SECONDS = 5.0
_SCHEMA = (
    """CREATE TABLE receipts (
        id TEXT, at REAL, session_id TEXT, turn_id TEXT, platform TEXT, feature TEXT, event TEXT,
        outcome TEXT, reason TEXT, tier TEXT, shadow INTEGER, latency_ms REAL, model TEXT, request_id TEXT,
        input_tokens INTEGER, output_tokens INTEGER, cost REAL, detail TEXT, amounts TEXT
    )""",
    "CREATE INDEX receipts_by_time ON receipts (at)",
    "CREATE INDEX receipts_by_session ON receipts (session_id, at)",
    "CREATE INDEX receipts_by_turn ON receipts (turn_id)",
    "CREATE TABLE rollups (span INTEGER, start INTEGER, kind TEXT, tally TEXT, UNIQUE (span, start, kind))",
    "CREATE TABLE sessions (id TEXT PRIMARY KEY, last_at REAL) WITHOUT ROWID",
    f"PRAGMA user_version = {VERSION}",
)


def oldest_kept() -> float:
    return time.time() - KEEP_DAYS * DAY


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """One snapshot of the receipts, empty if none were ever written. It changes nothing."""
    path = folder / FILENAME
    with _explained(path):
        if path.exists():
            with closing(_connect(f"{path.absolute().as_uri()}?mode=ro")) as db:
                db.execute("BEGIN")
                if _version(db, path):
                    yield db
                    return
        with closing(_connect(":memory:")) as db:
            _create_tables(db)
            yield db


@contextmanager
def writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """One transaction. A corrupt file is set aside, so that the next one starts afresh."""
    path = folder / FILENAME
    with _explained(path):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Not `touch`: closing any handle on an existing file would release this process's SQLite locks.
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
        opened = path.stat()
    try:
        with reading(folder):  # even closing a writable connection could change a newer version's file
            pass
        with _explained(path), closing(_connect(path.absolute().as_uri())) as db:
            _use_wal(db)
            db.execute("BEGIN IMMEDIATE")
            if not _version(db, path):
                _create_tables(db)
            yield db
            db.execute("COMMIT")
    except ReceiptsError as error:
        if error.reason == "receipts_corrupt":
            _set_aside(path, opened)
        raise


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)


def _use_wal(db: sqlite3.Connection) -> None:
    # A killed process must leave no rollback journal, which read-only connections cannot recover from.
    if db.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        db.execute("PRAGMA journal_mode = MEMORY")
        db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")


def _create_tables(db: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        db.execute(statement)


def _version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise ReceiptsError(
            "receipts_newer",
            f"{path} is from a newer Switchyard (format {version}; this one knows {VERSION}) and is left "
            "untouched. Update Switchyard, or move the file away.",
        )
    return version


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, ValueError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # SQLITE_ERROR is a missing table, and ValueError a row that is no longer JSON.
        damage = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
        if code in damage or isinstance(error, ValueError):
            message = f"{path} is corrupt ({error}). The first write that meets the damage sets it aside."
            raise ReceiptsError("receipts_corrupt", message) from error
        reason = "receipts_busy" if code == sqlite3.SQLITE_BUSY else "receipts_unavailable"
        raise ReceiptsError(reason, f"{path} cannot be used: {error}") from error


def _set_aside(path: Path, opened: os.stat_result) -> None:
    aside = f"receipts.corrupt-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.db"
    with suppress(OSError):
        if os.path.samestat(opened, path.stat()):  # or another process has replaced it already
            for suffix in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    path.with_name(FILENAME + suffix).rename(path.with_name(aside + suffix))
