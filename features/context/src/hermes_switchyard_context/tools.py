"""The two tools' schemas. Every advertised word is paid for on every request, so options stay hidden."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hermes_switchyard import Decision, Tool, ToolCall

from .settings import ContextKit, governs, rehydrates

_LINE = {"type": "integer", "minimum": 1}
_QUOTED = {"type": "integer", "minimum": 40, "maximum": 1_200, "x-hidden": True}
_ITEM = {
    "type": "object",
    "properties": {
        "id": {"type": "string", "minLength": 1, "maxLength": 200},
        "content": {"type": "string", "maxLength": 1_000_000},
        "kind": {"type": "string"},
        "recoverable": {"type": "boolean"},
        "pinned": {"type": "boolean", "x-hidden": True},
        "metadata": {"type": "object", "x-hidden": True},
    },
    "required": ["id", "content"],
}


def _rehydrate(kit: ContextKit, call: ToolCall) -> Decision[Mapping[str, Any]]:
    from .rehydrate import rehydrate

    return rehydrate(kit, call)


def _curate(kit: ContextKit, call: ToolCall) -> Decision[Mapping[str, Any]]:
    from .governor.curate import curate

    return curate(kit, call)


REHYDRATE = Tool(
    "jev_context_rehydrate",
    "Get back cut or anchored output, whole or by line range.",
    {
        "type": "object",
        "properties": {
            "evidence_id": {"type": "string", "maxLength": 200, "pattern": "^[ -~]*$"},
            "start_line": _LINE,
            "end_line": _LINE,
        },
        "required": ["evidence_id"],
    },
    _rehydrate,
    available=rehydrates,
    restores=True,
)
CURATE = Tool(
    "jev_context_curate",
    "Keep, pin, anchor or drop items (oldest first) for a goal.",
    {
        "type": "object",
        "properties": {
            "goal": {"type": "string", "minLength": 1, "maxLength": 100_000},
            "items": {"type": "array", "items": _ITEM, "minItems": 1, "maxItems": 48},
            "mode": {"enum": ["apply", "shadow"], "x-hidden": True},
            "preserve_tail": {"type": "integer", "minimum": 0, "maximum": 12, "x-hidden": True},
            "anchor_chars": _QUOTED,
            "stub_chars": _QUOTED,
        },
        "required": ["goal", "items"],
    },
    _curate,
    available=governs,
)
