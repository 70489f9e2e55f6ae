"""Whether Hermes's own loop guards have spoken.

They add their words to a result after plugins have seen it, and their rules differ by release and by config. So this
reads what the model was really sent.
"""

from __future__ import annotations

from itertools import islice

from hermes_switchyard import ToolResult

_APPENDED = ("\n[Tool loop warning:", "\n[hermes note: this is the ", "\n[hermes note: the last ")
_ENDING = 2_000


def hermes_has_warned(result: ToolResult, *, calls: int) -> bool:
    """In this result, or in those of the last few `calls` before it."""
    if result.call.kind == "read" and _file_tool_warns(result):
        return True
    sent = result.call.turn.sent
    if sent is None:
        return False
    results = (block for block in reversed(sent.blocks) if block.kind == "result")
    return any(mark in block.original[-_ENDING:] for block in islice(results, calls) for mark in _APPENDED)


def _file_tool_warns(result: ToolResult) -> bool:
    return "_warning" in result.data or str(result.data.get("error")).startswith("BLOCKED: You have")
