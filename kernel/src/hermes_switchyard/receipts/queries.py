"""Read a profile's receipts, from any process. Each function raises `ReceiptsError` if it cannot."""

from __future__ import annotations

import math
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import cache
from itertools import islice
from pathlib import Path

from attrs import evolve

from ..contract.receipt import Receipt
from ..contract.totals import Kind, Summary, Tally, tally_by_kind
from . import database, rows


def latest(
    folder: Path,
    *,
    last: int,
    session_id: str | None = None,
    feature: str | None = None,
    event: str | None = None,
    since: float = 0.0,
) -> list[Receipt]:
    """The last receipts that match, oldest first."""
    with database.reading(folder) as db:
        newest = _newest(db, since, {"session_id": session_id, "feature": feature, "event": event})
        return list(islice(newest, last))[::-1]


def latest_turns(folder: Path, *, last: int, session_id: str | None = None) -> list[list[Receipt]]:
    """The receipts of the last turns, oldest first. One that belongs to no turn stands alone."""
    turns: dict[tuple[str, str], list[Receipt]] = {}
    whole_turn = "SELECT * FROM receipts WHERE turn_id = ? AND +session_id = ? ORDER BY at, rowid"  # + picks the index
    with database.reading(folder) as db:
        for receipt in _newest(db, 0.0, {"session_id": session_id}):
            key = (receipt.turn_id or receipt.id, receipt.session_id)
            if key not in turns:
                turns[key] = [*map(rows.from_row, db.execute(whole_turn, key))] or [receipt]
            if len(turns) == last:
                break
    return sorted(turns.values(), key=lambda turn: turn[0].at)


def summarize(folder: Path, *, since: float = 0.0, session_id: str | None = None) -> Summary:
    """The sums of all receipts from `since`, in seconds after the epoch, or of one conversation's."""
    with database.reading(folder) as db:
        if session_id is not None:
            return Summary(tally_by_kind(_newest(db, since, {"session_id": session_id})))
        return Summary.of((kind, tally) for _, kind, tally in _cover(db, since, database.SPANS))


def summarize_days(folder: Path, *, since: float = 0.0) -> dict[date, Summary]:
    """The same sums for each UTC day that has receipts."""
    days: defaultdict[date, list[tuple[Kind, Tally]]] = defaultdict(list)
    with database.reading(folder) as db:
        for start, kind, tally in _cover(db, since, [s for s in database.SPANS if s <= database.DAY]):
            days[datetime.fromtimestamp(start, UTC).date()].append((kind, tally))
    return {day: Summary.of(parts) for day, parts in days.items()}


def count_sessions(folder: Path, *, since: float = 0.0) -> int:
    with database.reading(folder) as db:
        query = "SELECT count(*) FROM sessions WHERE last_at >= ?"
        return int(db.execute(query, (max(since, database.oldest_kept()),)).fetchone()[0])


def review_usage(folder: Path, *, since: float = 0.0) -> list[Receipt]:
    query = """
        SELECT * FROM receipts WHERE event = 'usage' AND rowid IN (
            SELECT rowid FROM receipts INDEXED BY receipts_by_session WHERE session_id LIKE '%/review' AND at >= :since
        )
    """
    with database.reading(folder) as db:
        receipts = map(rows.from_row, db.execute(query, {"since": since}))
        return [evolve(receipt, session_id=receipt.session_id.removesuffix("/review")) for receipt in receipts]


def first_at(folder: Path, *, outcome: str) -> float | None:
    with database.reading(folder) as db:
        row = db.execute("SELECT at FROM receipts WHERE outcome = ? ORDER BY at LIMIT 1", (outcome,)).fetchone()
        return float(row[0]) if row else None


def _newest(db: sqlite3.Connection, since: float, match: Mapping[str, str | None]) -> Iterator[Receipt]:
    wanted = {column: rows.storable(value) for column, value in match.items() if value is not None}
    conditions = "".join(f" AND {column} = ?" for column in wanted)
    query = f"SELECT * FROM receipts WHERE at >= ? AND at < ?{conditions} ORDER BY at DESC, rowid DESC"
    tomorrow = max(since, time.time() + database.DAY)
    for window in ((since, tomorrow), (tomorrow, math.inf)):  # those dated by a wrong clock are not the latest
        yield from map(rows.from_row, db.execute(query, (*window, *wanted.values())))


def _cover(db: sqlite3.Connection, since: float, spans: Sequence[int]) -> Iterator[tuple[float, Kind, Tally]]:
    """Single receipts up to the first boundary, then ever longer rollups: exact, and little to read."""
    since = max(since, database.oldest_kept())
    edges = [math.ceil(since / span) * span for span in spans]
    singles = db.execute("SELECT * FROM receipts WHERE at >= ? AND at < ?", (since, edges[0]))
    for kind, tally in tally_by_kind(map(rows.from_row, singles)).items():
        yield since, kind, tally
    load_kind = cache(rows.load_kind)
    query = "SELECT start, kind, tally FROM rollups WHERE span = ? AND start >= ? AND start < ?"
    for bounds in zip(spans, edges, [*edges[1:], math.inf], strict=True):
        for start, kind, tally in db.execute(query, bounds):
            yield start, load_kind(kind), rows.load_tally(tally)
