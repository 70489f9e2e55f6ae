"""What features have added to Hermes's own history or cut from it. Every later request carries the difference."""

from __future__ import annotations

import hashlib
import json
import logging
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from attrs import Factory, define

from ... import storage
from ...contract.events import Turn
from ...prompt import Block, Prompt

MAX_FOOTPRINTS = 200_000
_OPENING_CHARS = 200
_SCHEMA = ("CREATE TABLE footprints (digest TEXT UNIQUE, chars TEXT)",)

_log = logging.getLogger(__name__)


class Note(NamedTuple):
    kind: Literal["user", "result"]
    opening: str
    """Finds the text in the next request. Hermes may have put more around it."""
    chars: Mapping[str, int]
    """What each feature added; negative for what it cut."""
    extra_call: bool


@define
class Notes:
    """Of one turn, since its last answered request."""

    waiting: deque[Note] = Factory(deque)

    def take(self) -> list[Note]:
        return [self.waiting.popleft() for _ in range(len(self.waiting))]


def note(
    turn: Turn, kind: Literal["user", "result"], text: str, chars: Mapping[str, int], *, extra_call: bool = False
) -> None:
    """`text` is about to join the history. With `extra_call`, plain Hermes would not have made the next request."""
    turn.state(Notes).waiting.append(Note(kind, text[:_OPENING_CHARS], chars, extra_call))


@define
class Seen:
    """One conversation's footprints, by the hash of each text that has been looked up."""

    chars: dict[int, Mapping[str, int]] = Factory(dict)


class Footprints:
    """Kept by a digest of the text, so that they follow it through restarts, branches and compaction."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "ledger.db"

    @property
    def _database(self) -> storage.Database:
        return storage.Database(self._path, [_SCHEMA])

    def of(self, prompt: Prompt, seen: Seen, notes: Sequence[Note], *, look_up: bool) -> dict[int, Mapping[str, int]]:
        """Each feature's characters in the prompt's blocks, by position. `look_up` if it may hold others' work."""
        blocks = {position: block for position, block in enumerate(prompt.blocks) if block.kind in ("user", "result")}
        unseen = [block for block in blocks.values() if hash(block.original) not in seen.chars]
        placed = _placed(notes, [block for block in blocks.values() if block.step == prompt.steps])
        seen.chars.update((hash(block.original), {}) for block in unseen)
        try:
            if look_up:
                seen.chars.update(self._stored([block.original for block in unseen]))
            if placed:
                self._store(placed)
        except storage.StorageError as error:
            _log.debug("Switchyard cannot use its ledger: %s", error)
        seen.chars.update((hash(text), chars) for text, chars in placed.items())
        return {position: chars for position, block in blocks.items() if (chars := seen.chars[hash(block.original)])}

    def _stored(self, texts: Iterable[str]) -> dict[int, Mapping[str, int]]:
        query = "SELECT chars FROM footprints WHERE digest = ?"
        with self._database.reading() as db:
            rows = {hash(text): db.execute(query, (_digest(text),)).fetchone() for text in texts}
        return {key: json.loads(row[0]) for key, row in rows.items() if row}

    def _store(self, placed: Mapping[str, Mapping[str, int]]) -> None:
        rows = [(_digest(text), json.dumps(chars)) for text, chars in placed.items()]
        with self._database.writing() as db:
            db.executemany("INSERT OR REPLACE INTO footprints VALUES (?, ?)", rows)
            db.execute(f"DELETE FROM footprints WHERE rowid <= (SELECT max(rowid) FROM footprints) - {MAX_FOOTPRINTS}")


def _placed(notes: Sequence[Note], newest: list[Block]) -> dict[str, Mapping[str, int]]:
    """The text of the block that each note is about. A note whose text never reached the model has none."""
    placed: dict[str, Mapping[str, int]] = {}
    for noted in notes:
        # A held call's message comes back inside JSON.
        forms = (noted.opening, json.dumps(noted.opening, ensure_ascii=False)[1:-1], json.dumps(noted.opening)[1:-1])
        for block in newest:
            if block.kind == noted.kind and any(form in block.original for form in forms):
                placed[block.original] = noted.chars
                newest.remove(block)
                break
    return placed


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
