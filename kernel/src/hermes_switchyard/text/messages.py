"""Reading Hermes's messages: their text, and the user's own words inside Hermes's wrappers."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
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
# Workflow engines put skills' text before a step's prompt, and close it with a paragraph about the reply's format.
_ENGINE_PREAMBLE = re.compile(r"<(skills|workspace_instructions)>\n.*?\n</\1>\n\n", re.DOTALL)
_SCHEMA_HEADING = re.compile(
    r"\n\s{0,8}\n[^\n]{0,120}\b(?:respond|reply|answer|return|output|expected)\b[^\n]{0,80}\bJSON\b[^\n]{0,80}"
    r"\bschema\b[^\n]{0,80}\n\s{0,8}(?:```(?:json)?\s{0,8})?(?=\{)",
    re.IGNORECASE,
)
_AFTER_SCHEMA = re.compile(r"[\s`]*+(?:[^\n]{0,80}\bonly\b[^\n]{0,40}\bJSON\b.{0,200})?", re.IGNORECASE | re.DOTALL)
_JSON_ONLY = re.compile(r"\n\s{0,8}\n(?:Respond|Reply) only with [^\n]{0,20}JSON object\.(?:\n?[^\n]){0,160}\Z", re.I)
_SCHEMA_WINDOW = 50_000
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
    while banner := _HOST_BANNER.match(message) or _ENGINE_PREAMBLE.match(message):
        message = message[banner.end() :]
    if invokes_skill(message):
        _, *requests = _SKILL_REQUEST.split(message)
        message = _SKILL_TRAILER.split(requests[-1])[0] if requests else ""
    return _without_output_format(message.strip()).rstrip()


def _without_output_format(message: str) -> str:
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


def earlier_requests(history: Sequence[Mapping[str, Any]]) -> tuple[str, ...]:
    messages = (text_of(entry.get("content")) for entry in reversed(history) if entry.get("role") == "user")
    return tuple(islice(map(task_of, messages), _EARLIER_REQUESTS))
