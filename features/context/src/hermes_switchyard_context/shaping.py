"""Leaving tool schemas out of a greeting that opens a conversation."""

from __future__ import annotations

import re

from hermes_switchyard import REMOVE, Decision, EditRequest, ModelRequest
from hermes_switchyard.text.courtesy import is_greeting

_TOOL_FIELDS = ("tools", "tool_choice", "parallel_tool_calls")


def shape(request: ModelRequest) -> Decision[EditRequest] | None:
    turn, body = request.turn, request.body
    opens_conversation = request.number == 1 and not turn.history
    if not (opens_conversation and body.get("tools") and not turn.attachments and is_greeting(turn.message)):
        return None
    if body.get("tool_choice") not in (None, "auto", {"type": "auto"}):
        return Decision("kept", "tool_choice_forced")
    if _binds_thinking(request):
        return Decision("kept", "thinking_bound_to_tools")
    edit = EditRequest({(field,): REMOVE for field in _TOOL_FIELDS})
    amounts = {"greetings_shaped": 1}
    return Decision("shaped", "greeting_only", edit, {"tools": len(body["tools"])}, amounts)


def _binds_thinking(request: ModelRequest) -> bool:
    """Claude signs its thinking against the tools it saw, and may refuse the next turn if they have changed."""
    thinking, route = request.body.get("thinking"), request.route
    if thinking is not None:
        return bool(thinking != {"type": "disabled"})
    return route.api_mode == "anthropic_messages" or bool(re.search("claude|anthropic", route.model, re.IGNORECASE))
