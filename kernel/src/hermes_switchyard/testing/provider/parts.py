"""A request and its answer as a provider sees them, whatever the wire format."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ..model_server import Use

CHARACTERS_PER_TOKEN = 4
IMAGE_CHARACTERS = 6_000
LIVES = {"5m": 300, "1h": 3600}


class RefusedError(Exception):
    """What a provider answers with HTTP 400."""


class Reply(NamedTuple):
    """A step of a script that has more than one of: text, tool calls, thinking."""

    text: str = ""
    uses: Sequence[Use] = ()
    thinking: str = ""


class Part(NamedTuple):
    kind: Literal["tool", "system", "user", "assistant", "image", "thinking", "call", "result", "effort"]
    path: str
    """Where it is in the request, for error messages."""
    text: str
    name: str = ""
    """A tool's name, the id that pairs a call with its result, or a thinking block's signature."""
    life: int = 0
    """The seconds that its `cache_control` marker asks for, if it has one."""

    @property
    def size(self) -> int:
        return {"effort": 0, "image": IMAGE_CHARACTERS}.get(self.kind, len(self.text))


class Request(NamedTuple):
    parts: list[Part]
    """Tools, then the system prompt, then the messages."""
    effort: str
    """The top-level reasoning level or budget."""
    drops_stale_thinking: bool = False


class Tokens(NamedTuple):
    fresh: int
    """Input that was neither read from the cache nor written to it."""
    read: int
    written: int
    written_for_an_hour: int
    """The part of `written` that has the longer life."""
    output: int = 0
    thinking: int = 0
    """The part of `output` that was thinking."""

    @property
    def prompt(self) -> int:
        return self.fresh + self.read + self.written

    @property
    def cost(self) -> float:
        """In units of one uncached input token."""
        writing = 1.25 * (self.written - self.written_for_an_hour) + 2 * self.written_for_an_hour
        return self.fresh + 0.1 * self.read + writing + 5 * self.output


class Answer(NamedTuple):
    id: str
    model: str
    reply: Reply
    signature: str
    tokens: Tokens
    dropped: Sequence[str]
    """The paths of the thinking blocks that the model was not shown."""

    @property
    def calls(self) -> list[tuple[str, Use]]:
        """Each tool call, with its id."""
        return [(f"call_{self.id}_{index}", use) for index, use in enumerate(self.reply.uses)]


Event = tuple[str, Mapping[str, Any] | str]
"""A server-sent event's name, which may be empty, and its data."""


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def chain(before: bytes, *fields: str) -> bytes:
    """The digest of a prefix that has grown by one part."""
    return hashlib.sha256(before + json.dumps(fields).encode()).digest()


def life_of(holder: Mapping[str, Any], path: str) -> int:
    marker = holder.get("cache_control")
    if marker is None:
        return 0
    if marker.get("type") != "ephemeral" or marker.get("ttl", "5m") not in LIVES:
        raise RefusedError(f"{path}.cache_control: the type must be 'ephemeral', and the ttl '5m' or '1h'")
    return LIVES[marker.get("ttl", "5m")]


def blocks_of(content: Any) -> list[Mapping[str, Any]]:
    """Content as a list of blocks. A string is short for one text block."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return list(content or ())


def content_part(role: Any, block: Mapping[str, Any], path: str) -> Part:
    if "text" in block:
        return Part(role, path, block["text"], life=life_of(block, path))
    unmarked = {key: value for key, value in block.items() if key != "cache_control"}
    return Part("image", path, compact(unmarked), life=life_of(block, path))


def tool_part(path: str, tool: Mapping[str, Any], schema: Any, life: int = 0) -> Part:
    if not isinstance(schema, Mapping) or schema.get("type", "object") != "object":
        raise RefusedError(f"{path}: a tool's schema must describe an object")
    text = compact({"name": tool["name"], "description": tool.get("description", ""), "parameters": schema})
    return Part("tool", path, text, tool["name"], life)


def call_part(path: str, call_id: str, tool: str, arguments: Any, life: int = 0) -> Part:
    if not isinstance(arguments, Mapping):
        raise RefusedError(f"{path}: a call's arguments must be a JSON object")
    return Part("call", path, tool + compact(arguments), call_id, life)


def result_part(path: str, call_id: str, content: Any, life: int = 0) -> Part:
    blocks = blocks_of(content)
    text = "".join(block.get("text", "#" * IMAGE_CHARACTERS) for block in blocks)
    return Part("result", path, text, call_id, max([life, *(life_of(block, path) for block in blocks)]))
