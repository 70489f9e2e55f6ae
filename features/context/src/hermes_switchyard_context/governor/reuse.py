"""What is likely to be needed again: the one judgement behind the working set and compaction.

The lives below are in model calls. They were chosen on recorded conversations, where they beat a fitted model.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .policy import Item

FILE_LIFE = 30
"""Since the file was last touched."""
READ_AHEAD_LIFE = 45
"""For a file that was read and not edited yet: agents read all that a plan needs, and then edit one by one."""
LARGE_READ_LIFE = 50
"""Since it was read: long work on a large file comes back to little of it. It still outlasts a run of edits."""
DOCUMENT_LIFE = 15
"""After the turn that fetched it, which may be gathering sources for one answer."""
LOG_LIFE = 5
TURN = 2
"""A new message moves the work on by this many calls."""

_LARGE_CHARS = 10_000
_SMALL_CHARS = 3_000
_COVERED = 0.95
_NOTE_CHARS = 600


class Outlook(NamedTuple):
    idle: float
    """How long the item has gone unused, in lives."""
    superseded: bool = False
    """Later items hold all of it that is still true."""
    repeat: Item | None = None
    """The latest item from the same call."""


def outlooks(items: Sequence[Item], step: int, turn: int) -> list[Outlook]:
    """`items` are oldest first. `step` and `turn` count the model calls and the user's messages so far."""
    later = _Later(step, turn, {name for item in items if item.edits for name in item.file_names})
    return [later.judge(item) for item in reversed(items)][::-1]


def echoes(items: Sequence[Item]) -> set[Item]:
    """The edits whose results show nothing that their arguments and the earlier items do not."""
    found = set()
    shown: defaultdict[str, set[str]] = defaultdict(set)
    for item in items:
        if item.file and not item.failed:
            if item.edits and item.subject.around <= shown[item.file]:
                found.add(item)
            shown[item.file].update(item.subject.lines, item.subject.around)
    return found


class _Later:
    """What the items after the one being judged have done."""

    def __init__(self, step: int, turn: int, edited: set[str]) -> None:
        self._step, self._turn, self._edited = step, turn, edited
        self._touched: dict[str, int] = {}
        self._lines: defaultdict[str, set[str]] = defaultdict(set)
        self._rewritten: set[str] = set()
        self._contents: set[str] = set()
        self._calls: dict[str, Item] = {}

    def judge(self, item: Item) -> Outlook:
        age = self._step - item.step + TURN * (self._turn - item.turn)
        unused = min([self._touched.setdefault(name, age) for name in item.file_names], default=age)
        repeat = self._calls.get(item.call)
        outlook = Outlook(self._idle(item, age, unused), self._is_superseded(item, repeat), repeat)
        self._note(item)
        return outlook

    def _idle(self, item: Item, age: int, unused: int) -> float:
        match item.subject.kind:
            case "document":
                return 0 if item.turn == self._turn else age / DOCUMENT_LIFE
            case kind if kind == "log" or item.failed:
                return age / LOG_LIFE
        is_read = item.subject.kind == "read"
        life = READ_AHEAD_LIFE if is_read and self._edited.isdisjoint(item.file_names) else FILE_LIFE
        if len(item.content) + len(item.call) < _SMALL_CHARS:  # cheap to keep, and as likely to be needed
            return unused / (2 * life)
        if is_read and len(item.content) > _LARGE_CHARS:
            return max(unused / life, min(age / LARGE_READ_LIFE, unused / LOG_LIFE))
        return unused / life

    def _is_superseded(self, item: Item, repeat: Item | None) -> bool:
        subject = item.subject
        if not item.edits and item.content in self._contents:
            return True
        if not item.file:
            return False
        if item.file in self._rewritten or (subject.kind == "read" and repeat and not repeat.failed):
            return True
        shown = self._lines.get(item.file)
        return bool(shown and subject.lines and len(subject.lines & shown) >= _COVERED * len(subject.lines))

    def _note(self, item: Item) -> None:
        self._contents.add(item.content)
        # Hermes answers a repeated read with a note that points back to the first, which must then stay.
        if item.args and not (item.recoverable and len(item.content) < _NOTE_CHARS):
            self._calls.setdefault(item.call, item)
        if item.file and not item.failed:
            self._lines[item.file].update(item.subject.lines, item.subject.replaced)
            if item.subject.kind == "write":
                self._rewritten.add(item.file)
