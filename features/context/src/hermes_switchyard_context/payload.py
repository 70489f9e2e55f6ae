"""Reading a tool's result or arguments: a JSON object, the long text inside it, and Hermes's notes after it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

_UNTRUSTED = "<untrusted_tool_result"
_decode = json.JSONDecoder().raw_decode


class Payload(NamedTuple):
    fields: Mapping[str, Any]
    """Empty if the text does not open with a JSON object."""
    end: int
    """Where the object ends. Without one, where the text does."""
    name: str
    """The field that holds most of the text, if one does."""
    body: str
    """That field, or else the whole text."""


def read(text: str) -> Payload:
    try:
        fields, end = _decode(text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        return Payload({}, len(text), "", text)
    texts = {name: value for name, value in fields.items() if name and isinstance(value, str)}
    name = max(texts, key=lambda name: len(texts[name]), default="")
    if name and len(texts[name]) > end / 3:
        return Payload(fields, end, name, texts[name])
    return Payload(fields, end, "", text)


def is_untrusted(text: str) -> bool:
    """Hermes has put it between tags that warn the model, so no part of it may be shown outside them."""
    return text.startswith(_UNTRUSTED)


def unwrapped(text: str) -> str:
    return text.partition("\n\n")[2] if is_untrusted(text) else text


def rewrapped(part: str, whole: str) -> str:
    """A part of a result, between the result's own tags if it has them."""
    if not is_untrusted(whole) or part == whole:
        return part
    warning = whole.partition("\n\n")[0]
    return f"{warning}\n\n{part}\n</{_UNTRUSTED[1:]}>"
