"""Sending a result's long text as it is, without JSON's escapes. Nothing is lost."""

from __future__ import annotations

import json
import re

from hermes_switchyard.prompt import Block, Quote, ReplaceResult

from .. import payload
from ..governor.transcript import STEERING

_FEWEST_SAVED = 60
# Only its escape shows a carriage return or a control character, and half a surrogate pair cannot be sent bare.
_NEEDS_ESCAPING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_OWN_FIELDS = ("evidence_id", "receipt_id")  # Switchyard's own results are documented as JSON


def unescaped(result: Block) -> ReplaceResult | None:
    """The other fields come first and the text runs to the end, so that the text cannot pose as one of them."""
    original = result.original
    fields, end, name, body = payload.read(original)
    if not name or end < len(original) or result.images or any(own in fields for own in _OWN_FIELDS):
        return None
    others = {field: value for field, value in fields.items() if field != name}
    head = f"{json.dumps(others, ensure_ascii=False)}\n{name}:\n" if others else f"{name}:\n"
    if len(original) - len(head) - len(body) < _FEWEST_SAVED or STEERING in body:
        return None
    if _NEEDS_ESCAPING.search(body) or _NEEDS_ESCAPING.search(head):
        return None
    return ReplaceResult.of(result, [head, Quote(name, 0, len(body))])
