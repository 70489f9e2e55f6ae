"""Reading a conversation's messages as items and a goal."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from hermes_switchyard import Conversation, ToolCall, ToolResult, Turn, text_of, tool_kind

from .anchors import is_anchor
from .leases import Leases
from .policy import Item

Message = Mapping[str, Any]

PROTECTED_TAIL = 6
_STEERING = "[OUT-OF-BAND USER MESSAGE"  # Hermes delivers a mid-turn message inside a tool result
_GOAL_PART_CHARS = 2_000


def tool_results(messages: Sequence[Message], leases: Leases) -> dict[int, Item]:
    """Each textual tool result, by its position."""
    # The model has not yet read the results that follow its last message.
    last_reply = max((at for at, message in enumerate(messages) if message.get("role") == "assistant"), default=0)
    tail = min(len(messages) - PROTECTED_TAIL, last_reply)
    calls: dict[object, Mapping[str, Any]] = {}
    items = {}
    for at, message in enumerate(messages):
        calls |= {call.get("id"): call.get("function") or {} for call in message.get("tool_calls") or ()}
        if message.get("role") == "tool" and isinstance(content := message.get("content"), str):
            key, function = str(message.get("tool_call_id")), calls.get(message.get("tool_call_id"), {})
            tool = str(function.get("name") or message.get("name") or "")
            failed, recoverable = has_failed(content), tool_kind(tool) == "read"
            pins = {
                "already_anchored": is_anchor(content),
                "protected_text": tool == "clarify" or _STEERING in content,
                "leased_failure": failed and not recoverable and leases.holds(key),
                "protected_tail": at >= tail,
            }
            items[at] = Item(key, content, tool, _object(function.get("arguments")), failed, recoverable, first(pins))
    return items


def goal_of(messages: Sequence[Message], focus: str = "") -> str:
    """What the work is about now: the latest requests, and what the agent last said and did."""
    parts = [focus, *user_texts(messages)[-2:]]
    for message in [message for message in messages if message.get("role") == "assistant"][-3:]:
        parts += [text_of(message.get("content"))]
        parts += [str((call.get("function") or {}).get("arguments")) for call in message.get("tool_calls") or ()]
    return "\n".join(part[:_GOAL_PART_CHARS] for part in parts)


def user_texts(messages: Sequence[Message]) -> list[str]:
    return [text_of(message.get("content")) for message in messages if message.get("role") == "user"]


def first(pins: Mapping[str, object]) -> str:
    return next((reason for reason, applies in pins.items() if applies), "")


def has_failed(content: str) -> bool:
    """A stored result may have Hermes's wrapper before its JSON, and its notes after it."""
    if content.startswith("<untrusted_tool_result"):
        content = content.partition("\n\n")[2]
    result = ToolResult(ToolCall(Turn("", Conversation("")), ""), json.dumps(_object(content)))
    return result.failed or content.startswith(("Error", "Traceback (most recent call last)"))


def _object(text: object) -> Mapping[str, Any]:
    try:
        value, _ = json.JSONDecoder().raw_decode(str(text))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
