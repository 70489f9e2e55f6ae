"""A tool call's arguments as one value, and the requests that are refused before anything starts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from hermes_switchyard import ToolError

from .condition import Condition, fold
from .guard.names import names_a_secret

_URL = r"https://(?:[^\s<>\"“”()]|\([^\s()]*\))+"
_ORDER = r"(?i)(?:^|[,;.:]\s+|\b(?:and|then|please|first)\s+)"  # where an imperative starts
_UNSUPPORTED_GOALS = {
    "dom_authentication_unsupported": _ORDER + r"(?:(?:log|sign)[ -]?(?:in|on)(?:to)?|authenticate)\b",
    "dom_file_upload_unsupported": _ORDER + r"(?:upload|attach)\b",
    "dom_existing_session_unsupported": (
        r"(?i)\b(?:my|the user's) (?:existing|current|open|logged[ -]in|signed[ -]in) (?:browser|session|tab)"
    ),
}
_TYPES = _ORDER + r"(?:type|enter)\s+(?:[\"“']|.{1,80}\b(?:in|into) the .{0,40}\b(?:field|box|bar)\b)"


@frozen
class Task:
    goal: str
    app: str = ""
    start_url: str = ""
    """Empty for a desktop task."""
    inputs: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Each field's label with the value to type there."""
    condition: Condition | None = None
    hotkeys: tuple[str, ...] = ()
    max_steps: int = 100
    min_actions: int = 0

    @property
    def values(self) -> list[str]:
        return [value for _, value in self.inputs]


def read_task(args: Mapping[str, Any], step_limit: int) -> Task:
    """`args` have passed the tool's schema."""
    goal = args["goal"].strip()
    in_goal = re.search(_URL, goal)
    parts = {part: text for part, text in args.get("completion_condition", {}).items() if text.strip()}
    task = Task(
        goal=goal,
        app=args.get("app", "").strip(),
        start_url=args.get("start_url", "").strip() or (in_goal[0].rstrip(".,;:!?'`") if in_goal else ""),
        inputs=tuple((item["field_label"], item["value"]) for item in args.get("text_inputs", ())),
        condition=Condition(**parts) if parts else Condition.from_goal(goal),
        hotkeys=tuple(dict.fromkeys(args.get("allowed_hotkeys", ()))),
        max_steps=min(int(args.get("max_steps", step_limit)), step_limit),
        min_actions=int(args.get("min_actions_before_done", 0)),
    )
    if not goal:
        raise ToolError("invalid_request", "goal is empty")
    if not (task.start_url or task.app):
        raise ToolError("invalid_request", "give start_url for a web page, or app for a desktop window")
    if len({fold(label) for label, _ in task.inputs}) < len(task.inputs):
        raise ToolError("invalid_request", "text_inputs names the same field_label twice")
    return task


def unsupported(task: Task) -> list[str]:
    """Reason codes for what the task needs and the tool will not do."""
    sensitive = any(names_a_secret(label) for label, _ in task.inputs)
    if not task.start_url:
        return ["desktop_sensitive_text_input_unsupported"] if sensitive else []
    needs = {
        "dom_sensitive_text_input_unsupported": sensitive,
        **{code: bool(re.search(pattern, task.goal)) for code, pattern in _UNSUPPORTED_GOALS.items()},
        "dom_text_input_value_required": not task.inputs and bool(re.search(_TYPES, task.goal)),
        "dom_hotkey_unsupported": bool(task.hotkeys),
    }
    return [code for code, needed in needs.items() if needed]
