"""Reading Hermes's messages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from .wrappers import unwrap

_EARLIER_REQUESTS = 6


def text_of(content: object) -> str:
    """The text of a message's `content`, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else []
    texts = (part.get("text") if isinstance(part, Mapping) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def earlier_requests(history: Sequence[Mapping[str, Any]], platform: str = "") -> tuple[str, ...]:
    messages = (text_of(entry.get("content")) for entry in reversed(history) if entry.get("role") == "user")
    return tuple(unwrap(message, platform).request for message in islice(messages, _EARLIER_REQUESTS))
