"""Whether a call is certain to change nothing, so that it may run on a brief. In doubt it is not."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from hermes_switchyard import tool_kind
from hermes_switchyard.prompt import ToolSpec

# Hermes's own. A task list and a question stay inside the conversation; `tool_call` is judged by what it calls.
_HARMLESS = frozenset(
    {"browser_back", "browser_get_images", "browser_scroll", "browser_snapshot", "browser_vision", "clarify"}
    | {"read_file", "search_files", "session_search", "skill_view", "skills_list", "todo", "todo_list"}
    | {"tool_call", "tool_describe", "tool_search", "vision_analyze", "web_extract", "web_search", "jev_stats"}
)
_READING_ACTIONS = {
    "computer_use": ("capture", "list_apps", "list_windows"),
    "cronjob": ("list",),
    "cronjob_manage": ("list",),
    "delegate_task": ("list",),
    "manage_connections": ("status",),
    "process": ("list", "log", "poll", "wait"),
    "process_manage": ("list", "log", "poll", "wait"),
}
_READING_VERB = re.compile(
    r"(?:describe|fetch|find|get|list|look up|read|retrieve|return|search|show|view)(?:e?s)?\b", re.IGNORECASE
)
_SECOND_ACT = frozenset({"and", "or", "then"})
# Arguments that say what to do, not what to look at.
_ORDERS = frozenset(
    {"action", "body", "cmd", "code", "command", "expression", "method", "op", "operation", "script", "sql"}
    | {"dest", "destination", "download", "filename", "output", "save", "statement"}
)
_CHANGING_QUERY = re.compile(
    r"\b(?:alter|create|delete|drop|grant|insert|merge|mutation|truncate|update)\b", re.IGNORECASE
)


def changes_nothing(tool: ToolSpec, arguments: Mapping[str, Any]) -> bool:
    if tool.name in _HARMLESS:
        return True
    if tool.name in _READING_ACTIONS:
        return arguments.get("action") in _READING_ACTIONS[tool.name]
    return _is_a_reader(tool) and not any(_gives_orders(name, value) for name, value in arguments.items())


def _is_a_reader(tool: ToolSpec) -> bool:
    """Its name and its description must both say so: `mark_read` and `drop_view` only sound like it."""
    own_name = tool.name.rpartition("__")[2]
    named_so = tool_kind(own_name) == "read" and _SECOND_ACT.isdisjoint(_words(own_name))
    return named_so and _READING_VERB.match(tool.description.lstrip()) is not None


def _gives_orders(name: str, value: object) -> bool:
    if _ORDERS.intersection(_words(name)):
        return bool(value) and not _READING_VERB.fullmatch(str(value))
    if value is True:  # a switch such as `delete_after` or `mark_as_read`
        return tool_kind(name) in ("write", "exec") or name.lower().startswith(("mark", "clear"))
    return name.lower() == "query" and _CHANGING_QUERY.search(str(value)) is not None


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name)]
