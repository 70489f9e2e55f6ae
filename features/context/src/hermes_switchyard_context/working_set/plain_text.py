"""Sending a result's long text as it is, without JSON's escapes. Nothing is lost."""

from __future__ import annotations

import json
import re

from hermes_switchyard.prompt import Block, Quote, ReplaceResult

from .. import payload
from ..governor.transcript import STEERING

_PLACE = '"<the text below>"'
_FEWEST_SAVED = 50
# Only its escape shows a carriage return or a control character, and half a surrogate pair cannot be sent bare.
_NEEDS_ESCAPING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_OWN_FIELDS = ("evidence_id", "receipt_id")  # Switchyard's own results are documented as JSON


def unescaped(result: Block) -> ReplaceResult | None:
    """The other fields come first and the text runs to the end, so that the text cannot pose as one of them."""
    original = result.original
    fields, end, name, body = payload.read(original)
    if not name or end < len(original) or result.images or any(own in fields for own in _OWN_FIELDS):
        return None
    if STEERING in body or _NEEDS_ESCAPING.search(body):
        return None
    start, stop = _span(original, body)
    if stop - start - len(body) - len(_PLACE) < _FEWEST_SAVED:
        return None
    return ReplaceResult.of(
        result, [Quote("", 0, start), _PLACE, Quote("", stop, end), "\n", Quote(name, 0, len(body))]
    )


def _span(original: str, body: str) -> tuple[int, int]:
    """Where the text stands as a JSON string. Empty if it was escaped in an unusual way, or stands there twice."""
    for ascii_only in (False, True):
        escaped = json.dumps(body, ensure_ascii=ascii_only)
        if original.count(escaped) == 1:
            return original.index(escaped), original.index(escaped) + len(escaped)
    return 0, 0
