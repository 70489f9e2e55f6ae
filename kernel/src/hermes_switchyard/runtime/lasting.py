"""Edits that hold for a conversation: kept on disk, so that any process sends the same bytes."""

from __future__ import annotations

import hashlib
import json
import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import Factory, define

from .. import storage
from ..prompt import Lasting, stored
from ..prompt.edits import slot
from ..storage import StorageError

if TYPE_CHECKING:
    from sqlite3 import Connection

MAX_CONVERSATIONS = 20_000
_PRUNED_EVERY = 500

_SCHEMA = (
    "CREATE TABLE conversations (id TEXT PRIMARY KEY, opening TEXT, used_at REAL, life REAL, edits TEXT)",
    "CREATE INDEX conversations_by_opening ON conversations (opening)",
    # By content: most conversations share their briefs.
    "CREATE TABLE edits (digest TEXT PRIMARY KEY, edit TEXT) WITHOUT ROWID",
)

_log = logging.getLogger(__name__)

Key = tuple[str, str]
"""A feature, and the slot of its edit."""


@define
class Kept:
    """One conversation's lasting edits, oldest first, and when its cache was last used."""

    edits: dict[Key, Lasting] = Factory(dict)
    used_at: float = 0.0
    life: float = 0.0
    opening: str = ""
    """Recognises the conversation if a caller carries it on under a new id."""
    digests: dict[Key, str] = Factory(dict)
    """Of the edits that are on disk."""

    def with_edits(self, feature: str, edits: Iterable[Lasting]) -> dict[Key, Lasting]:
        merged = dict(self.edits)
        for edit in edits:
            key = (feature, slot(edit))
            if merged.get(key) != edit:
                merged.pop(key, None)
                merged[key] = edit
        return merged

    def adopt(self, edits: dict[Key, Lasting]) -> None:
        self.digests = {key: digest for key, digest in self.digests.items() if edits.get(key) is self.edits[key]}
        self.edits = edits


class LastingStore:
    """If the file cannot be used, edits still hold for as long as this process has the conversation."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._problem = ""

    @property
    def _database(self) -> storage.Database:
        # A request must not wait for the disk. After a power cut the provider's cache has gone cold anyway.
        pragmas = ["secure_delete = ON", "synchronous = OFF"]
        return storage.Database(self._folder / "conversations.db", [_SCHEMA], pragmas)

    def refresh(self, kept: Kept, *, session_id: str = "", opening: str = "") -> bool:
        """Take up what any process has stored since `kept` was last used. False if nothing is stored."""
        column, value = ("id", session_id) if session_id else ("opening", opening)
        query = f"SELECT used_at, life, edits FROM conversations WHERE {column} = ? ORDER BY rowid DESC"
        if not (value and os.path.exists(self._database.path)):  # noqa: PTH110 (this one never raises)
            return False
        try:
            with self._database.reading() as db:
                row = db.execute(query, (value,)).fetchone()
                if row and row[0] > kept.used_at:
                    _load(db, kept, json.loads(row[2]))
                    kept.used_at, kept.life = row[:2]
                return row is not None
        except StorageError as error:
            self._report(error)
            return False

    def save(self, kept: Kept, session_id: str) -> None:
        if not session_id:
            return
        new = {key: stored.dump(edit) for key, edit in kept.edits.items() if key not in kept.digests}
        digests = kept.digests | {key: hashlib.sha256(text.encode()).hexdigest()[:20] for key, text in new.items()}
        listed = json.dumps([(key[0], digests[key]) for key in kept.edits])
        try:
            with self._database.writing() as db:
                db.executemany("INSERT OR IGNORE INTO edits VALUES (?, ?)", ((digests[key], new[key]) for key in new))
                row = (session_id, kept.opening, kept.used_at, kept.life, listed)
                written = db.execute("REPLACE INTO conversations VALUES (?, ?, ?, ?, ?)", row).lastrowid or 0
                if written % _PRUNED_EVERY == 0:
                    _prune(db)
        except StorageError as error:
            self._report(error)
        else:
            kept.digests = digests

    def _report(self, error: StorageError) -> None:
        if error.problem != self._problem:
            _log.warning("Switchyard's edits will not outlast this process: %s", error)
        self._problem = error.problem


def _load(db: Connection, kept: Kept, listed: list[list[str]]) -> None:
    known = {digest: kept.edits[key] for key, digest in kept.digests.items()}
    wanted = json.dumps([digest for _, digest in listed if digest not in known])
    texts = dict(
        db.execute("SELECT digest, edit FROM edits WHERE digest IN (SELECT value FROM json_each(?))", (wanted,))
    )
    kept.edits, kept.digests = {}, {}
    for feature, digest in listed:
        if edit := known.get(digest) or stored.load(texts.get(digest, "null")):
            key = (feature, slot(edit))
            kept.edits[key], kept.digests[key] = edit, digest


def _prune(db: Connection) -> None:
    beyond = "SELECT rowid FROM conversations ORDER BY rowid DESC LIMIT -1 OFFSET ?"
    if db.execute(f"DELETE FROM conversations WHERE rowid IN ({beyond})", (MAX_CONVERSATIONS,)).rowcount:
        used = "SELECT json_extract(value, '$[1]') FROM conversations, json_each(conversations.edits)"
        db.execute(f"DELETE FROM edits WHERE digest NOT IN ({used})")
