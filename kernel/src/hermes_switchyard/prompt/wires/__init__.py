"""Reading and writing the three wire formats. Nothing outside this package knows one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..parts import Route
from .anthropic import Anthropic
from .chat import Chat
from .responses import Responses
from .wire import Wire

_WIRES = {wire.api_mode: wire for wire in (Anthropic(), Chat(), Responses())}


def wire_of(body: Mapping[str, Any], route: Route) -> Wire | None:
    """`None` for a format that is not understood, such as Bedrock's Converse."""
    if route.provider == "moa":  # Hermes makes a mixture's requests itself, and may not use these messages
        return None
    return _WIRES.get(route.api_mode or (Responses.api_mode if "input" in body else Chat.api_mode))
