"""Reading Hermes's messages: their text, and the user's own words inside Hermes's wrappers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

_SKILL_BANNER = "[IMPORTANT: The user has invoked the "
_SKILL_REQUEST = re.compile(r"instruction alongside the skill invocation: |\nUser instruction: ")
_SKILL_TRAILER = re.compile(r"\n\n\[(?:Runtime note:|Loaded as part of the )")
_HOST_BANNER = re.compile(
    r"\[(?:IMPORTANT: You are running as a scheduled cron job|System note:|Note: model was just switched)"
    r".{0,2000}?\]\n\n",
    re.DOTALL,
)
# A closing paragraph that asks for JSON matching a schema, as workflow engines append to a step's prompt.
_OUTPUT_SCHEMA = re.compile(
    r"\n\s{0,8}\n[^\n]{0,120}\b(?:respond|reply|answer|return|output)\b[^\n]{0,80}\bJSON\b[^\n]{0,80}\bschema\b"
    r"[^\n]{0,80}\n\s{0,8}(?:```(?:json)?\s{0,8})?\{",
    re.IGNORECASE,
)
_SCHEMA_WINDOW = 20_000
_EARLIER_REQUESTS = 6


def text_of(content: object) -> str:
    """The text of a message's `content`, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else []
    texts = (part.get("text") if isinstance(part, Mapping) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def invokes_skill(message: str) -> bool:
    return message.startswith(_SKILL_BANNER)


def task_of(message: str) -> str:
    while banner := _HOST_BANNER.match(message):
        message = message[banner.end() :]
    if invokes_skill(message):
        _, *requests = _SKILL_REQUEST.split(message)
        message = _SKILL_TRAILER.split(requests[-1])[0] if requests else ""
    if schema := _OUTPUT_SCHEMA.search(message, max(0, len(message) - _SCHEMA_WINDOW)):
        message = message[: schema.start()]
    return message.strip()


def earlier_requests(history: Sequence[Mapping[str, Any]]) -> tuple[str, ...]:
    messages = (text_of(entry.get("content")) for entry in reversed(history) if entry.get("role") == "user")
    return tuple(islice(map(task_of, messages), _EARLIER_REQUESTS))
