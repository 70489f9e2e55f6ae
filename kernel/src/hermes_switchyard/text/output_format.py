"""The paragraph about the reply's format with which workflow engines close a prompt."""

from __future__ import annotations

import json
import re
from contextlib import suppress

_SCHEMA_HEADING = re.compile(
    r"\n\s{0,8}\n[^\n]{0,120}\b(?:respond|reply|answer|return|output|expected)\b[^\n]{0,80}\bJSON\b[^\n]{0,80}"
    r"\bschema\b[^\n]{0,80}\n\s{0,8}(?:```(?:json)?\s{0,8})?(?=\{)",
    re.IGNORECASE,
)
_AFTER_SCHEMA = re.compile(r"[\s`]*+(?:[^\n]{0,80}\bonly\b[^\n]{0,40}\bJSON\b.{0,200})?", re.IGNORECASE | re.DOTALL)
_JSON_ONLY = re.compile(r"\n\s{0,8}\n(?:Respond|Reply) only with [^\n]{0,20}JSON object\.(?:\n?[^\n]){0,160}\Z", re.I)
_SCHEMA_WINDOW = 50_000


def without_output_format(message: str) -> str:
    """A schema with more of the task after it is part of the task."""
    start = max(0, len(message) - _SCHEMA_WINDOW)
    if "json" not in message[start:].lower():
        return message
    for heading in list(_SCHEMA_HEADING.finditer(message, start))[-1:]:
        with suppress(ValueError, RecursionError):
            if _AFTER_SCHEMA.fullmatch(message, json.JSONDecoder().raw_decode(message, heading.end())[1]):
                return message[: heading.start()]
    closing = _JSON_ONLY.search(message, start)
    return message[: closing.start()] if closing else message
