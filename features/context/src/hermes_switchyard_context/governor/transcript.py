"""Reading a conversation as items, with the reasons why some must stay, and as a goal."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from hermes_switchyard import Conversation, ToolCall, ToolResult, Turn, text_of, tool_kind
from hermes_switchyard.prompt import Prompt

from .. import payload
from .anchors import is_anchor
from .policy import Item
from .subjects import subject_of

Message = Mapping[str, Any]

PROTECTED_RESULTS = 5
MANUAL = "[Manual for "
STEERING = "[OUT-OF-BAND USER MESSAGE"  # Hermes delivers a mid-turn message inside a tool result

# The agent goes on acting on their wording.
_INSTRUCTION_TOOLS = frozenset({"skill_view", "todo", "todo_list", "memory", "tool_describe", "tool_search"})
_INSTRUCTION_FILES = frozenset({"skill.md", "agents.md", "claude.md", "hermes.md", ".hermes.md", "todo.md", "plan.md"})
_FOLDER_RULES = "[Subdirectory context"
_GOAL_PART_CHARS = 2_000


def items_of(prompt: Prompt) -> list[Item]:
    """An item for each call with a textual result, oldest first, as Hermes would send it."""
    arguments, items, turn, spoke_at = {}, [], 0, -1
    for block in prompt.blocks:
        if block.kind == "call":
            arguments[block.key] = block.original
        elif block.kind == "result" and not block.images:
            items.append(_item(block.key, block.tool, arguments.get(block.key, ""), block.original, block.step, turn))
        elif block.kind == "user" and block.step != spoke_at:
            turn, spoke_at = turn + 1, block.step
    return items


def turns_of(prompt: Prompt) -> int:
    return len({block.step for block in prompt.blocks if block.kind == "user"})


def pins(items: Sequence[Item], step: int) -> list[str]:
    """For each item, why it must stay, if it must. `step` is the number of model calls so far."""
    reasons: list[str] = []
    run_again: set[object] = set()
    for item in reversed(items):
        run = item.subject.run or item.call
        if item.pin:
            reasons.append(item.pin)
        elif len(reasons) < PROTECTED_RESULTS or item.step >= step:  # the model has yet to read its last step's
            reasons.append("protected_tail")
        else:
            is_open = item.failed and not item.recoverable and not item.edits and run not in run_again
            reasons.append("leased_failure" if is_open else "")
        run_again.add(run)
    return reasons[::-1]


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
    content = payload.unwrapped(content)
    result = ToolResult(ToolCall(Turn("", Conversation("")), ""), content[: payload.read(content).end])
    return result.failed or content.startswith(("Error", "Traceback (most recent call last)"))


@lru_cache(maxsize=2_048)  # every request repeats the history, and reading it is most of the work
def _item(key: str, tool: str, arguments: str, content: str, step: int, turn: int) -> Item:
    tool, args = _behind_bridge(tool, payload.read(arguments).fields)
    result = payload.read(content)
    subject = subject_of(tool, args, result.body)
    reads_instructions = subject.kind == "read" and PurePath(*subject.paths).name.lower() in _INSTRUCTION_FILES
    holds_instructions = MANUAL in content or _FOLDER_RULES in content[: result.end]
    pin = first(
        {
            "already_anchored": is_anchor(content),
            "protected_text": tool == "clarify" or STEERING in content,
            "standing_orders": tool in _INSTRUCTION_TOOLS or reads_instructions or holds_instructions,
        }
    )
    failed = subject.hides_failure or has_failed(content)
    return Item(key, content, tool, args, failed, tool_kind(tool) == "read", pin, subject, step, turn)


def _behind_bridge(tool: str, args: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    """The tool that `tool_call` was asked to call, and its arguments."""
    if tool != "tool_call":
        return tool, args
    match args:
        case {"name": str(name), "arguments": given} | {"calls": [{"name": str(name), "arguments": given}]}:
            return name, payload.read(given if isinstance(given, str) else json.dumps(given)).fields
    return str(args.get("name", tool)), {}
