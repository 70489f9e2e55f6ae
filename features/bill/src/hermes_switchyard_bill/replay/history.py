"""Recordings from the profile's own history."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..state import COMPACTION_SUMMARY, message_text, open_state
from .recordings import Recording, recording

MOST_CALLS = 5_000

# A session that carries on from a compaction starts with copies of messages, which were not model calls again.
_SESSIONS = """
    SELECT own.id, own.source FROM sessions own LEFT JOIN sessions parent ON parent.id = own.parent_session_id
    WHERE own.started_at >= ? AND parent.end_reason IS NOT 'compression' ORDER BY own.started_at DESC
"""
_MESSAGES = "SELECT * FROM messages WHERE session_id = ? AND (active OR compacted) ORDER BY id"


def read(home: Path, since: float, most_calls: int = MOST_CALLS) -> list[Recording]:
    """The newest conversations, until they come to `most_calls`."""
    recordings: list[Recording] = []
    calls = 0
    with open_state(home) as database:
        for session_id, source in database.execute(_SESSIONS, (since,)).fetchall():
            with suppress(ValueError):  # one damaged conversation should not cost the rest
                messages = _messages(database.execute(_MESSAGES, (session_id,)).fetchall())
                recordings.append(recording(session_id, source, source, messages))
                calls += len(recordings[-1].steps)
            if calls >= most_calls:
                break
    return recordings[::-1]


def _messages(rows: list[sqlite3.Row]) -> Iterator[dict[str, Any]]:
    """Up to the first compaction, which writes the opening messages again and then a summary."""
    for number, row in enumerate(rows):
        text = message_text(row["content"])
        starts_again = rows[0]["compacted"] and (not row["compacted"] or row["content"] == rows[0]["content"])
        if number and (starts_again or text.startswith(COMPACTION_SUMMARY)):
            return
        if row["role"] in ("user", "assistant", "tool"):
            yield {
                "role": row["role"],
                "content": text,
                "tool_calls": json.loads(row["tool_calls"] or "[]"),
                "tool_call_id": row["tool_call_id"],
                "ts": row["timestamp"],
                "reasoning_chars": len(row["reasoning"] or row["reasoning_content"] or ""),
            }
