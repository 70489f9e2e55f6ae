"""The parts of a model request, the same in every wire format."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

from attrs import frozen

CHARS_PER_TOKEN = 4
IMAGE_CHARS = 6_000
"""What an image or other attachment is counted as."""

FIVE_MINUTES, ONE_HOUR = 300, 3_600

Kind = Literal["tools", "system", "user", "reply", "thinking", "call", "result", "effort", "other"]
Ref = tuple[Kind, str]

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def checksum(text: str) -> int:
    """The same in every process."""
    return zlib.crc32(text.encode(errors="replace"))


@frozen
class Route:
    provider: str = ""
    model: str = ""
    base_url: str = ""
    api_mode: str = ""

    @cached_property
    def key(self) -> str:
        """What to store facts under. Hashed, because a base URL can hold a password."""
        return hashlib.sha256(repr((self.provider, self.model, self.base_url, self.api_mode)).encode()).hexdigest()[:16]


@frozen
class ToolSpec:
    name: str
    """As Hermes's hooks know the tool, whatever the route calls it."""
    description: str
    parameters: Mapping[str, Any]

    @cached_property
    def text(self) -> str:
        return to_json({"name": self.name, "description": self.description, "parameters": self.parameters})

    @cached_property
    def checksum(self) -> int:
        return checksum(self.text)


class Block(NamedTuple):
    """One stretch of a request, in the order that a provider caches them: tools, system prompt, messages."""

    kind: Kind
    key: str
    """Stays the same from request to request. A call and its result share theirs."""
    text: str
    """As it will be sent. For a call, its arguments as JSON."""
    original: str
    """As Hermes would send it."""
    step: int = 0
    """How many model calls had been made when it joined the conversation."""
    tool: str = ""
    images: int = 0
    marker: int = 0
    """The life in seconds of the cache marker that it carries, if any."""
    markable: bool = False
    signed: bool = False
    """Thinking that the provider checks when it comes back."""
    message: int = -1
    part: int = -1
    """With `message`, where it is in the request's body. -1 is the whole."""

    @property
    def ref(self) -> Ref:
        return self.kind, self.key

    @property
    def call_id(self) -> str:
        return self.key.rpartition("#")[0]

    @property
    def chars(self) -> int:
        return len(self.text) + self.images * IMAGE_CHARS
