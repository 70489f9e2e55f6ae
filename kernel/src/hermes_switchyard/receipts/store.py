"""Add a batch of receipts, with its rollups, and let the oldest go."""

from __future__ import annotations

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..contract.receipt import KERNEL, Receipt
from ..contract.totals import Kind, Tally
from . import database, rows

_PRUNED_AT_ONCE = 5_000  # so that other processes never wait long for the lock
_DAYS_TO_TRUST = 7


def append(folder: Path, batch: Sequence[Sequence[object]]) -> None:
    """Store rows made by `rows.to_row`: all of them, or none and raise `ReceiptsError`."""
    receipts = [rows.from_row(row) for row in batch]  # sum what is stored, not what was offered

    def store(db: sqlite3.Connection) -> None:
        db.executemany(f"INSERT INTO receipts VALUES ({','.join('?' * len(rows.COLUMNS))})", batch)
        db.executemany(
            "INSERT INTO sessions VALUES (?, ?) "
            "ON CONFLICT (id) DO UPDATE SET last_at = max(last_at, excluded.last_at)",
            [(r.session_id, r.at) for r in receipts if (r.feature, r.event) == (KERNEL, "turn")],
        )
        _roll_up(db, receipts)
        _prune(db)

    database.write(folder, store)


def _roll_up(db: sqlite3.Connection, receipts: Iterable[Receipt]) -> None:
    finest: defaultdict[tuple[int, Kind], Tally] = defaultdict(Tally)
    for receipt in receipts:
        if receipt.counted:
            finest[_start(receipt.at, database.SPANS[0]), Kind.of(receipt)].add(receipt)
    rollups: defaultdict[tuple[int, int, str], Tally] = defaultdict(Tally)
    for (start, kind), tally in finest.items():
        for span in database.SPANS:
            rollups[span, _start(start, span), rows.dump_kind(kind)].merge(tally)
    for key, tally in rollups.items():
        for (stored,) in db.execute("SELECT tally FROM rollups WHERE (span, start, kind) = (?, ?, ?)", key):
            tally.merge(rows.load_tally(stored))
        db.execute("REPLACE INTO rollups VALUES (?, ?, ?, ?)", (*key, rows.dump_tally(tally)))


def _start(at: float, span: int) -> int:
    return int(at // span * span)


def _prune(db: sqlite3.Connection) -> None:
    oldest = _trusted_time(db) - database.KEEP_DAYS * database.DAY
    delete = "DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts WHERE at < ? ORDER BY at LIMIT ?)"
    db.execute(delete, (oldest, _PRUNED_AT_ONCE))
    expired = [(span, oldest - span) for span in database.SPANS]
    if db.executemany("DELETE FROM rollups WHERE span = ? AND start < ?", expired).rowcount:
        db.execute("DELETE FROM sessions WHERE last_at < ?", (oldest,))  # a full scan, so not with every batch
    # Past the size limit single receipts go, oldest first, and their sums stay.
    while _bytes_used(db) > database.MAX_BYTES and db.execute(delete, (float("inf"), 100)).rowcount:
        pass


def _trusted_time(db: sqlite3.Connection) -> float:
    """A time that has surely passed. A clock can be wrong, so it is believed only after several days of use."""
    days = "SELECT DISTINCT start FROM rollups WHERE span = ? AND start <= ? ORDER BY start DESC LIMIT 1 OFFSET ?"
    day = db.execute(days, (database.DAY, time.time(), _DAYS_TO_TRUST - 1)).fetchone()
    return float(day[0]) if day else 0.0


def _bytes_used(db: sqlite3.Connection) -> int:
    query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
    return int(db.execute(query + "pragma_page_size").fetchone()[0])
