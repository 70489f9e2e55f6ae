"""The conversations and unfinished turns of one profile. Both are bounded: an embedded agent never signs off."""

from __future__ import annotations

import threading
from collections import OrderedDict
from typing import TypeVar

from ..contract.events import Conversation, Turn

T = TypeVar("T")

MAX_CONVERSATIONS = 512
MAX_OPEN_TURNS = 256

_NO_USER = ("cron", "subagent")


class Conversations:
    def __init__(self) -> None:
        self._conversations: OrderedDict[str, Conversation] = OrderedDict()
        self._open: OrderedDict[str, Turn] = OrderedDict()
        self._latest: Turn | None = None
        self._lock = threading.RLock()

    def unlock(self) -> None:
        """For a forked child, where the thread that held the lock is gone."""
        self._lock = threading.RLock()

    def get(self, session_id: str) -> Conversation:
        with self._lock:
            conversation = self._conversations.get(session_id) or Conversation(session_id)
            if session_id:  # callers without an id have nothing in common
                _keep(self._conversations, session_id, conversation, MAX_CONVERSATIONS)
            return conversation

    def latest_turn(self) -> Turn | None:
        """The last one that a user began, in any conversation."""
        return self._latest

    def begin(self, turn: Turn) -> None:
        with self._lock:
            if earlier := turn.conversation.turn:
                self.end(earlier)  # one that died on a provider error was never ended
            turn.conversation.turn = turn
            self._open_turn(turn)
            if turn.message and turn.platform not in _NO_USER:
                self._latest = turn

    def end(self, turn: Turn) -> None:
        with self._lock:
            self._open.pop(turn.id, None)
            turn.release()

    def turn(self, session_id: str, turn_id: str = "") -> Turn:
        """The turn that a callback is about. One that was never announced is blank and unattended."""
        with self._lock:
            turn = self._open.get(turn_id)
            if turn is None:
                conversation = self.get(session_id)
                turn = conversation.turn = conversation.turn or Turn(turn_id, conversation)
                if turn_id not in ("", turn.id):  # a fork under the user's session id must not displace their turn
                    self._open_turn(turn := Turn(turn_id, conversation))
            elif session_id and session_id not in self._conversations:  # compaction renames a session
                _keep(self._conversations, session_id, turn.conversation, MAX_CONVERSATIONS)
            return turn

    def inside(self, task: str) -> Turn:
        """A script's tool calls name only their task. Each gets a blank turn, as the model never sees its result."""
        with self._lock:
            callers = (turn.conversation for turn in reversed(self._open.values()) if turn.task == task)
            return Turn("", Conversation("", parent=next(callers, None)))

    def _open_turn(self, turn: Turn) -> None:
        if turn.id and (dropped := _keep(self._open, turn.id, turn, MAX_OPEN_TURNS)):
            self.end(dropped)


def _keep(recent: OrderedDict[str, T], key: str, value: T, limit: int) -> T | None:
    """Make `value` the most recent, and return whatever that pushes out."""
    recent[key] = value
    recent.move_to_end(key)
    return recent.popitem(last=False)[1] if len(recent) > limit else None
