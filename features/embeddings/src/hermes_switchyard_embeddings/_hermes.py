"""What is read from Hermes: the user's latest messages."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

_LATEST = """
SELECT substr(content, 1, 4000), source FROM messages JOIN sessions ON sessions.id = session_id
WHERE role = 'user' AND typeof(content) = 'text' AND source NOT IN ('cron', 'subagent')
ORDER BY messages.id DESC LIMIT ?
"""


def latest_messages(home: Path, most: int) -> list[tuple[str, str]]:
    """Each with its platform. None if the history cannot be read."""
    try:
        with closing(sqlite3.connect(f"{(home / 'state.db').resolve().as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(_LATEST, [most]).fetchall()
    except sqlite3.Error:
        return []
