"""The receipt line under a reply."""

from __future__ import annotations

from collections.abc import Sequence

_KEPT = {
    "jev_selected": "Jev's decision",
    "kept_requested_after_tool_failure": "a tool call failed",
    "kept_requested_after_write": "after a write",
    "kept_requested_cache_cost": "a prompt cache miss would cost more",
    "kept_requested_follow_up": "continues an earlier task",
    "kept_requested_hard": "looks hard",
    "kept_requested_high_stakes": "high stakes",
    "kept_requested_long_request": "long request",
    "kept_requested_no_task_text": "not judged from text",
    "kept_requested_on_jev_failure": "no answer from Jev",
    "kept_requested_unsure": "not clearly easy",
    "raised_after_tool_failure": "a tool call failed",
}
NOT_ADAPTED = {
    "excluded_model": "this model is excluded",
    "no_host_effort": "the request has no reasoning level",
    "no_room": "no lower level would do",
    "pinned": "pinned",
    "reasoning_disabled": "reasoning is off",
    "route_refused_change": "this provider refused a change",
    "unsupported_route": "unsupported route",
}


def line(cap: str, sent: Sequence[str], reason: str, jev_ms: float | None) -> str:
    """`sent` holds the turn's levels so far, in order."""
    if reason == "pinned" and cap:
        return f"Reasoning: {cap} · pinned"
    if reason in NOT_ADAPTED:
        return f"Reasoning: not adapted — {NOT_ADAPTED[reason]}"
    if set(sent) == {cap}:
        return f"Reasoning: kept at {cap} — {_KEPT[reason]}"
    path = "→".join(sent if sent[0] == cap else [cap, *sent])
    if reason == "jev_selected":
        return f"Reasoning: {path} · Jev, {jev_ms:.0f} ms"
    return f"Reasoning: {path} · {_KEPT.get(reason, 'local decision')}"
