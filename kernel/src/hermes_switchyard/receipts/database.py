"""The receipts file and its schema."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..contract.receipt import ReceiptsError
from ..storage import Database, StorageError

FILENAME = "receipts.db"
KEEP_DAYS = 90
MAX_BYTES = 512 * 2**20
DAY = 86_400
SPANS = (600, 7_200, DAY, 10 * DAY)
"""Seconds per rollup. Each divides the next, so a dozen or fewer of each cover any window."""

_READ_SECONDS = 5.0
_BUSY_SECONDS = 0.25  # the writer tries again by itself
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
)
_MIGRATIONS = (_SCHEMA,)


def oldest_kept() -> float:
    return time.time() - KEEP_DAYS * DAY


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """One snapshot of the receipts, empty if none were ever written."""
    with _as_receipts_error(), Database(folder / FILENAME, _MIGRATIONS, busy_seconds=_READ_SECONDS).reading() as db:
        yield db


def write(folder: Path, change: Callable[[sqlite3.Connection], None]) -> None:
    with _as_receipts_error():
        Database(folder / FILENAME, _MIGRATIONS, busy_seconds=_BUSY_SECONDS).write(change)


@contextmanager
def _as_receipts_error() -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        raise ReceiptsError(f"receipts_{error.problem}", str(error)) from error
