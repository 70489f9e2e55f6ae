"""The two tools' schemas. They are paid for on every request, so only what a model needs is advertised."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hermes_switchyard import Decision, Kit, Tool, ToolCall

from .settings import Settings

_NAME = {"type": "string", "minLength": 1, "maxLength": 128}
_PROBABILITY = {"type": "number", "minimum": 0, "maximum": 1, "x-hidden": True}
_CANDIDATE = {
    "type": "object",
    "properties": {"name": _NAME, "description": {"type": "string", "maxLength": 4096}},
    "required": ["name"],
}
_COMMON = {
    "task": {"type": "string", "minLength": 1, "maxLength": 1_000_000, "pattern": r"\S"},
    "candidates": {
        "type": "array",
        "maxItems": 10_000,
        "items": {"if": {"type": "string"}, "then": _NAME, "else": _CANDIDATE},
        "x-hidden": True,
    },
    "deadline_seconds": {"type": "number", "exclusiveMinimum": 0, "maximum": 600, "x-hidden": True},
    "public_or_sanitized_data_ack": {"type": "boolean", "x-hidden": True},
}


def _schema(**more: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": _COMMON | more, "required": ["task"], "additionalProperties": False}


def _select(kit: Kit[Settings], call: ToolCall) -> Decision[Mapping[str, Any]]:
    from .selecting import select

    return select(kit, call)


def _select_many(kit: Kit[Settings], call: ToolCall) -> Decision[Mapping[str, Any]]:
    from .selecting import select_many

    return select_many(kit, call)


TOOLS = (
    Tool(
        "jev_skill_select",
        "Find the installed skill that best fits a task, if any. Loads nothing. "
        "Optional candidates: [{name, description}].",
        _schema(
            choice_confidence_threshold=_PROBABILITY,
            needs_skill_threshold=_PROBABILITY,
            winning_probability_threshold=_PROBABILITY,
        ),
        _select,
    ),
    Tool(
        "jev_skill_select_many",
        "Find all the installed skills that a multi-step task needs. Loads nothing.",
        _schema(selection_threshold=_PROBABILITY, max_selections={"type": "integer", "minimum": 1}),
        _select_many,
    ),
)
