"""The tool by which the agent reports an event for background review."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hermes_switchyard import Decision, Kit, Tool, ToolCall

from .settings import Settings

_TEXT = {"type": "string", "minLength": 1}
_EVENT = {
    "type": "object",
    "properties": {"type": _TEXT, "goal": _TEXT, "hermes_decision": {"type": "string"}},
    "required": ["type", "goal"],
}


def _report(kit: Kit[Settings], call: ToolCall) -> Decision[Mapping[str, Any]]:
    from .supervision import Supervision

    return call.turn.state(Supervision).report(kit, call)


NERVOUS_EVENT = Tool(
    "jev_nervous_event",
    "Report a risky decision for background review.",
    _EVENT,
    run=_report,
    available=lambda kit: bool(kit.hosting()),
)
