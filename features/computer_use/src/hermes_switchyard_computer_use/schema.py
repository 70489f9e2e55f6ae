"""The tool's arguments. What is advertised is paid for on every request, so it stays under 1,100 characters."""

from __future__ import annotations

from typing import Any

HOTKEYS = {  # `{}` is Command on macOS and Control elsewhere
    "SUBMIT": "return",
    "CANCEL": "escape",
    "SAVE": "{}+s",
    "UNDO": "{}+z",
    "REDO": "{}+shift+z",
    "SELECT_ALL": "{}+a",
    "COPY": "{}+c",
    "FIND": "{}+f",
    "NEXT_TAB": "ctrl+tab",
    "PREVIOUS_TAB": "ctrl+shift+tab",
    "NEW_TAB": "{}+t",
    "BOLD": "{}+b",
    "ITALIC": "{}+i",
    "UNDERLINE": "{}+u",
    "TAB": "tab",
    "SHIFT_TAB": "shift+tab",
    "ARROW_UP": "up",
    "ARROW_DOWN": "down",
    "ARROW_LEFT": "left",
    "ARROW_RIGHT": "right",
    "PAGE_UP": "pageup",
    "PAGE_DOWN": "pagedown",
    "HOME": "home",
    "END": "end",
    "SPACE": "space",
}

DESCRIPTION = (
    "Drive a web page or desktop app to a goal in one call. Give start_url (public https) or app. "
    "Types only text_inputs. Never logs in, uploads, downloads, pays or deletes. "
    "Only verified:true is proof; it needs completion_condition."
)


def _text(limit: int) -> dict[str, Any]:
    return {"type": "string", "minLength": 1, "maxLength": limit}


def _object(required: list[str], **properties: object) -> dict[str, Any]:
    shape = {"type": "object", "properties": properties, "additionalProperties": False}
    return shape | ({"required": required} if required else {})


# Models fill optional fields with empty strings, so those pass and count as absent.
_OPTIONAL = {"type": "string", "maxLength": 200}

PARAMETERS = _object(
    ["goal"],
    goal=_text(4000),
    start_url={"type": "string", "maxLength": 2048},
    app=_OPTIONAL,
    text_inputs={
        "type": "array",
        "maxItems": 16,
        "items": _object(["field_label", "value"], field_label=_text(128), value={"type": "string", "maxLength": 2000}),
    },
    completion_condition=_object(
        [],
        url_contains=_OPTIONAL,
        title_contains=_OPTIONAL,
        text_contains=_OPTIONAL,
        element_label=_OPTIONAL,
        url_equals={"type": "string", "maxLength": 2048, "x-hidden": True},
    ),
    # Under `allOf` the names are enforced, but not advertised.
    allowed_hotkeys={
        "type": "array",
        "description": "Desktop only: SUBMIT, CANCEL, SAVE, TAB...",
        "items": {"type": "string", "allOf": [{"enum": list(HOTKEYS)}]},
    },
    max_steps={"type": "integer", "minimum": 1, "maximum": 100, "x-hidden": True},
    min_actions_before_done={"type": "integer", "minimum": 0, "maximum": 99, "x-hidden": True},
    deadline_seconds={"type": "number", "exclusiveMinimum": 0, "maximum": 3600, "x-hidden": True},
    public_or_sanitized_data_ack={"type": "boolean", "x-hidden": True},
)
