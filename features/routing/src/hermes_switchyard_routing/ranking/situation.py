"""What is under way when a message arrives. Most messages go on with the work in hand, and need no skill."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from hermes_switchyard import text_of, tool_kind
from hermes_switchyard.text.ranking import term_counts

History = Sequence[Mapping[str, Any]]

_RECENT_MESSAGES = 60
_RECENT_REQUESTS = 3
_REQUEST_CHARS = 400
_REPLY_CHARS = 1_200
_CALL_CHARS = 80
_RECENT_CALLS = 12
_QUESTION_CHARS = 200


class Situation(NamedTuple):
    messages: int = 0
    calls: int = 0
    """Tool calls among the recent messages."""
    edits: bool = False
    """One of them changed something."""
    was_asked: bool = False
    """The last reply ended with a question."""
    vocabulary: frozenset[str] = frozenset()
    """The terms of the last requests, the last reply and the tools in use."""

    @classmethod
    def of(cls, history: History, quoted: str = "") -> Situation:
        """`quoted` is a message that the user replied to, which stands in for the last reply."""
        recent = history[: -_RECENT_MESSAGES - 1 : -1]
        requests = [text[:_REQUEST_CHARS] for text in islice(_texts(recent, "user"), _RECENT_REQUESTS)]
        reply = quoted or next(_texts(recent, "assistant"), "")
        if len(reply) > _REPLY_CHARS:
            reply = f"{reply[: _REPLY_CHARS // 2]} {reply[-_REPLY_CHARS // 2 :]}"
        calls = list(_calls(recent))
        in_use = [f"{name} {arguments[:_CALL_CHARS]}" for name, arguments in calls[:_RECENT_CALLS]]
        return cls(
            messages=len(history) or bool(quoted),
            calls=len(calls),
            edits=any(tool_kind(name) == "write" for name, _ in calls),
            was_asked=not {"?", "？"}.isdisjoint(reply[-_QUESTION_CHARS:]),
            vocabulary=frozenset(term_counts(" ".join([*requests, reply, *in_use]))),
        )


def _texts(messages: History, role: str) -> Iterator[str]:
    return filter(None, (text_of(entry.get("content")) for entry in messages if entry.get("role") == role))


def _calls(messages: History) -> Iterator[tuple[str, str]]:
    for entry in messages:
        for call in entry.get("tool_calls") or ():
            if isinstance(call, Mapping) and isinstance(function := call.get("function"), Mapping):
                yield str(function.get("name") or ""), str(function.get("arguments") or "")
