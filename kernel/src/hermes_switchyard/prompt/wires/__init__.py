"""Reading and writing the three wire formats. Nothing outside this package knows one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .anthropic import Anthropic
from .chat import Chat
from .responses import Responses
from .wire import Wire

_WIRES = {wire.api_mode: wire for wire in (Anthropic(), Chat(), Responses())}


def wire_of(body: Mapping[str, Any], api_mode: str) -> Wire | None:
    """`None` for a format that is not understood, such as Bedrock's Converse."""
    return _WIRES.get(api_mode or (Responses.api_mode if "input" in body else Chat.api_mode))
