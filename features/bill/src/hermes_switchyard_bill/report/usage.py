"""What Hermes recorded of each session: the provider's token counts, and when the session was active."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hermes_switchyard import Receipt

REVIEW = "background_review"
_SLOT_SECONDS = 900  # every time zone's hours start on one
_COLUMNS = (
    "api_call_count",
    "input_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "output_tokens",
    "reasoning_tokens",
)
_COUNTS = ", ".join(f"max(CAST(coalesce({column}, 0) AS INTEGER), 0)" for column in _COLUMNS)
_BILLING = f"""
    coalesce(model, 'unknown'), coalesce(billing_provider, ''), coalesce(cost_status, ''),
    billing_mode IS 'subscription_included', CAST(coalesce(estimated_cost_usd, 0) AS REAL),
    CAST(coalesce(actual_cost_usd, 0) AS REAL), {_COUNTS}
"""
_SESSIONS = f"""
    SELECT id, source, coalesce(title, ''), parent_session_id, end_reason IS 'compression',
        instr(model_config, '"_delegate_from"') > 0, CAST(started_at AS REAL), {_BILLING}
    FROM sessions
"""
_USAGE = f"SELECT session_id, task, first_seen, last_seen, {_BILLING} FROM session_model_usage"
# The index on (session_id, timestamp) answers these two without reading a message.
_IS_RECENT = "SELECT max(timestamp) >= ? FROM messages WHERE session_id = ?"
_ACTIVITY = f"""
    SELECT min(max(timestamp), :now), count(*) FROM messages WHERE session_id = :id
    GROUP BY CAST(timestamp / {_SLOT_SECONDS} AS INTEGER)
"""

Activity = Sequence[tuple[float, float]]
"""Times, each with a weight."""


class Tokens(NamedTuple):
    calls: float = 0
    fresh: float = 0
    read: float = 0
    written: float = 0
    output: float = 0
    thinking: float = 0
    """The part of `output` that the provider said was thinking."""

    @classmethod
    def total(cls, counts: Iterable[Tokens]) -> Tokens:
        return cls(*map(sum, zip(*counts, strict=True)))

    @property
    def prompt(self) -> float:
        return self.fresh + self.read + self.written

    @property
    def not_read(self) -> float:
        return self.fresh + self.written

    def times(self, factor: float) -> Tokens:
        return self if factor == 1 else Tokens(*[count * factor for count in self])


class Billing(NamedTuple):
    model: str
    provider: str
    status: str
    subscription: bool
    estimated: float
    """Dollars, by Hermes's look-up at the time."""
    actual: float
    tokens: Tokens


class Session(NamedTuple):
    id: str
    platform: str
    title: str
    parent: str | None
    was_compacted: bool
    """It ended in a compaction, and its child carries on."""
    is_delegated: bool
    started_at: float
    billing: Billing
    """The sum of its main loop's calls."""


class Usage(NamedTuple):
    """One session's calls to one model for one task. The main loop's task is empty."""

    session: Session
    task: str
    billing: Billing
    activity: Activity


def read_sessions(database: sqlite3.Connection) -> dict[str, Session]:
    rows = map(tuple, database.execute(_SESSIONS))
    return {row[0]: Session._make((*row[:7], _billing(row[7:]))) for row in rows}


def read_usage(
    database: sqlite3.Connection, sessions: Mapping[str, Session], since: float, now: float
) -> Iterator[Usage]:
    """All usage of the sessions that were active from `since`."""
    recorded = defaultdict(list)
    for row in map(tuple, database.execute(_USAGE)):
        recorded[row[0]].append(row)
    for session in sessions.values():
        if session.started_at < since and not database.execute(_IS_RECENT, (since, session.id)).fetchone()[0]:
            continue
        slots = database.execute(_ACTIVITY, {"id": session.id, "now": now})
        activity = [(at, count) for at, count in slots] or [(min(session.started_at, now), 1)]
        itemised = [
            Usage(session, row[1], _billing(row[4:]), _between(activity, row[2], row[3]))
            for row in recorded[session.id]
        ]
        yield from itemised
        if rest := _not_itemised(session.billing, [usage.billing for usage in itemised if not usage.task]):
            yield Usage(session, "", rest, activity)


def reviews(receipts: Iterable[Receipt], sessions: Mapping[str, Session], known: Iterable[Usage]) -> Iterator[Usage]:
    """Hermes 0.19 does not record its background reviews, but our receipts do."""
    recorded = {usage.session.id for usage in known if usage.task == REVIEW}
    for receipt in receipts:
        if (session := sessions.get(receipt.session_id)) and session.id not in recorded:
            tokens = Tokens(1, *(receipt.amounts.get(column, 0) for column in _COLUMNS[1:]))
            model, parent = str(receipt.detail.get("model") or "unknown"), session.billing
            billing = Billing(model, parent.provider, "", parent.subscription, 0, 0, tokens)
            yield Usage(session, REVIEW, billing, [(receipt.at, 1)])


def _billing(row: Sequence[object]) -> Billing:
    return Billing._make((*row[:6], Tokens._make(row[6:])))


def _between(activity: Activity, first: float | None, last: float | None) -> Activity:
    if len(activity) == 1 or not (first and last):
        return activity
    return [slot for slot in activity if first - _SLOT_SECONDS <= slot[0] <= last + _SLOT_SECONDS] or activity


def _not_itemised(whole: Billing, items: Sequence[Billing]) -> Billing | None:
    """Hermes can set a session's totals without saying which model they were for."""
    listed = Tokens.total(item.tokens for item in items)
    if listed == whole.tokens:
        return None
    rest = Tokens(*(max(total - part, 0) for total, part in zip(whole.tokens, listed, strict=True)))
    estimated = max(whole.estimated - sum(item.estimated for item in items), 0)
    actual = max(whole.actual - sum(item.actual for item in items), 0)
    return whole._replace(tokens=rest, estimated=estimated, actual=actual) if any(rest) else None
