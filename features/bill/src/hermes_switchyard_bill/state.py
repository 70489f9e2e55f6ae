"""Hermes's own record of its conversations, `state.db`, opened so that nothing in the profile changes."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hermes_switchyard import UsageError, text_of

COMPACTION_SUMMARY = "[CONTEXT COMPACTION"
"""How the message that stands for compacted ones begins."""
_STRUCTURED = "\x00json:"


def has_state(home: Path) -> bool:
    return (home / "state.db").is_file()


@contextmanager
def open_state(home: Path, *, inside_hermes: bool = False) -> Iterator[sqlite3.Connection]:
    """`inside_hermes`, only a connection that takes locks may touch the file: closing any other drops Hermes's own."""
    path = home.absolute() / "state.db"
    if not has_state(home):
        raise UsageError(f"Hermes has recorded no conversation in {home} yet")
    try:
        mode = "immutable=1" if not inside_hermes and _is_idle_in_wal_mode(path) else "mode=ro"
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database
    except (sqlite3.Error, OSError) as error:
        raise UsageError(f"cannot read {path}: {error}") from error


def _is_idle_in_wal_mode(path: Path) -> bool:
    """A read-only connection would then create the log's files. Without them, no writer has the database open."""
    with path.open("rb") as file:
        in_wal_mode = file.read(20)[18:] == b"\2\2"
    return in_wal_mode and not path.with_name("state.db-wal").exists()


def message_text(content: str | None) -> str:
    """The text of a stored message, without its images."""
    if content and content.startswith(_STRUCTURED):
        return text_of(json.loads(content.removeprefix(_STRUCTURED)))
    return content or ""
