"""Each tool's one definition: the schema that the model sees is the one that calls are checked against.

Schemas are paid for on every request. So rare arguments are hidden and inner shapes sit under `allOf`, which the
kernel enforces without advertising; the skill describes both.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from hermes_switchyard import MAX_OPTIONS, Decision, Kit, Tool, ToolCall

MAX_QUESTIONS = 16_320
MAX_SESSIONS = 32
FEATURE_SECTIONS = ("gate", "context", "nervous")
"""Of `jev_stats`. Each reports on whichever feature goes by that name or alias."""

Schema = dict[str, Any]


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, **({"required": list(required)} if required else {})}


def _closed(*required: str, **properties: Schema) -> Schema:
    """A misspelt key is an error, not a requirement that is silently dropped."""
    return {**_object(*required, **properties), "additionalProperties": False}


def _hidden(schema: Schema) -> Schema:
    return {**schema, "x-hidden": True}


def _outline(shown: Schema, **enforced: object) -> Schema:
    return {**shown, "allOf": [enforced]}


def _when(kind: str, **then: object) -> Schema:
    return {"if": {"properties": {"type": {"const": kind}}, "required": ["type"]}, "then": then}


_TEXT = {"type": "string", "minLength": 1}
_NAMES = {"type": "array", "items": _TEXT}
_AMOUNT = {"type": "number", "minimum": 0}
_FLAG = {"type": "boolean"}
_THRESHOLD = _hidden({"type": "number", "minimum": 0, "maximum": 1})
_ID = {"type": ["string", "integer"]}
_CONTENT = {"type": ["string", "object", "array"], "minLength": 1}
_OPEN = {"type": "object", "additionalProperties": True}
# Spelt out, because some providers refuse a field with no type and others an array with no `items`.
_STATE = {"anyOf": [_TEXT, {"type": "object"}, {"type": "array", "items": {}}]}
_COMMON = {
    "deadline_seconds": _hidden({"type": "number", "exclusiveMinimum": 0, "maximum": 600}),
    "public_or_sanitized_data_ack": _hidden(_FLAG),
    "contract": _hidden({}),
}

_OPTIONS = {
    "type": ["object", "array"],
    "items": _TEXT,
    "uniqueItems": True,
    **dict.fromkeys(("minItems", "minProperties"), 1),
    **dict.fromkeys(("maxItems", "maxProperties"), MAX_OPTIONS),
}
_LEVELS = {"type": "array", "minItems": 2, "maxItems": 10, "items": _CONTENT}
_SIDES = {**_closed(true={}, false={}), "type": ["object", "null"]}
_QUESTION = {
    **_closed("type", "instructions", type={"enum": ["choice", "score", "noul"]}, instructions=_CONTENT, criteria={}),
    "allOf": [
        _when("choice", required=["criteria"], properties={"criteria": _OPTIONS}),
        _when("score", required=["criteria"], properties={"criteria": _LEVELS}),
        _when("noul", properties={"criteria": _SIDES}),
    ],
}

MODEL = _object(
    "id",
    "description",
    id=_TEXT,
    description=_TEXT,
    approved=_FLAG,
    cost={**_AMOUNT, "type": ["number", "null"]},
    data_classes_allowed=_NAMES,
    tool_capabilities=_NAMES,
    context_limit=_AMOUNT,
    registry_generation=_ID,
)
_REQUIREMENTS = _closed(
    data_classes=_NAMES, tool_capabilities=_NAMES, context_limit=_AMOUNT, budget=_AMOUNT, registry_generation=_ID
)

_OPTIONAL_TEXT = {"type": ["string", "null"]}
_CARD = _object(
    "session_id",
    session_id=_TEXT,
    title=_OPTIONAL_TEXT,
    snippet=_OPTIONAL_TEXT,
    match_message_id={"type": ["string", "integer", "null"]},
    match_message_ids={"type": "array", "maxItems": 8, "items": _ID},
    match_anchors={
        "type": "array",
        "maxItems": 8,
        "items": _object("message_id", message_id=_ID, preview=_OPTIONAL_TEXT),
    },
)

_MODULES: set[str] = set()


def _tool(name: str, module: str, description: str, parameters: Schema, *, on_device: bool = False) -> Tool:
    """The work is done by the function `name` in `module`, which is not imported while Hermes starts."""

    def run(kit: Kit[Any], call: ToolCall) -> Decision[Mapping[str, Any]]:
        decision: Decision[Mapping[str, Any]] = getattr(import_module(module, __package__), name)(kit, call)
        return decision

    _MODULES.add(module)
    return Tool(name, description, parameters, run, None if on_device else lambda kit: bool(kit.hosting()))


def load_all() -> None:
    for module in _MODULES:
        import_module(module, __package__)


TOOLS = [
    _tool(
        "jev_assess",
        ".assess",
        "Answer many typed questions about one state. Guide: skill hermes-switchyard:decisions",
        _closed(
            "state",
            "questions",
            state=_STATE,
            questions=_outline(
                {**_OPEN, "description": "{id:{type:choice|score|noul,instructions,criteria:[options|levels]}}"},
                minProperties=1,
                maxProperties=MAX_QUESTIONS,
                additionalProperties=_QUESTION,
            ),
            **_COMMON,
        ),
    ),
    _tool(
        "jev_decide",
        ".choose",
        "Pick one of several choices, with probabilities.",
        _closed(
            "state",
            "instructions",
            "choices",
            state=_STATE,
            instructions=_TEXT,
            choices={**_NAMES, "minItems": 2, "maxItems": MAX_OPTIONS, "uniqueItems": True},
            criteria=_hidden({"type": "object"}),
            **_COMMON,
        ),
    ),
    _tool(
        "jev_rank",
        ".choose",
        "Rank items {label:description}, best first.",
        _closed(
            "state",
            "instructions",
            "items",
            state=_STATE,
            instructions=_TEXT,
            items={**_OPEN, "minProperties": 2, "maxProperties": MAX_OPTIONS},
            **_COMMON,
        ),
    ),
    _tool(
        "jev_verify",
        ".choose",
        "Judge evidence of work: PASS, RETRY, REPLAN or ESCALATE.",
        _closed("state", "instructions", state=_STATE, instructions=_TEXT, **_COMMON),
    ),
    _tool(
        "jev_model_route",
        ".model_route",
        "Recommend the cheapest model that fits a task.",
        _closed(
            "task",
            "candidates",
            task=_TEXT,
            candidates=_outline(
                {"type": "array", "items": _OPEN, "description": "{id,description,approved,cost}"},
                minItems=1,
                maxItems=MAX_OPTIONS,
                items=MODEL,
            ),
            requirements=_hidden(_REQUIREMENTS),
            capability_fit_threshold=_THRESHOLD,
            **_COMMON,
        ),
    ),
    _tool(
        "jev_model_route_approved",
        ".registry",
        "Recommend a model from the user's approved list.",
        _closed(
            "task",
            task=_TEXT,
            requirements=_outline({**_OPEN, "description": "{data_classes,budget}"}, **_REQUIREMENTS),
            capability_fit_threshold=_THRESHOLD,
            **_COMMON,
        ),
    ),
    _tool(
        "jev_session_search_rerank",
        ".rerank",
        "Search past sessions and rank them, best first.",
        _closed(
            "query",
            query={**_TEXT, "maxLength": 1200},
            candidates=_hidden({"type": "array", "maxItems": MAX_SESSIONS, "items": _CARD}),
            choice_confidence_threshold=_THRESHOLD,
            winning_probability_threshold=_THRESHOLD,
            max_card_chars=_hidden({"type": "integer", "minimum": 1, "maximum": 720}),
            pick_match_message=_hidden(_FLAG),
            **_COMMON,
        ),
        on_device=True,
    ),
    _tool(
        "jev_stats",
        ".stats",
        "Switchyard's decision counts, speed and cost.",
        _closed(
            section=_hidden({"enum": ["summary", "receipts", *FEATURE_SECTIONS, "quality", "outcomes", "all"]}),
            include_recent=_hidden(_FLAG),
            recent_limit=_hidden({"type": "integer", "minimum": 0, "maximum": 20}),
            **_COMMON,
        ),
        on_device=True,
    ),
]
