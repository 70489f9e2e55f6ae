"""OpenAI's Responses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..parts import Block, Kind
from .wire import Node, Reader, Wire, with_text

_KINDS: Mapping[object, Kind] = {"user": "user", "assistant": "reply"}
_EFFORT_MARKER = "configuration_update"


class Responses(Wire):
    api_mode = "codex_responses"
    history = "input"
    marks_effort = True

    def read(self, body: Mapping[str, Any], reader: Reader) -> None:
        reader.content("system", body.get("instructions"))
        items = body.get("input") or ()
        for item in reader.unread(items):
            kind = item.get("type")
            continues = reader.message > 0 and _is_from_model(items[reader.message - 1])
            reader.step += _is_from_model(item) and not continues  # one model call gives a run of items
            if kind == "function_call":
                reader.call(item["call_id"], item["name"], item.get("arguments") or "")
            elif kind == "function_call_output":
                reader.result(item["call_id"], item.get("output"))
            elif kind == "reasoning":
                summary = "".join(part.get("text") or "" for part in item.get("summary") or ())
                reader.thinking(summary, item.get("encrypted_content"))
            else:
                reader.content(_KINDS.get(item.get("role"), "other"), item.get("content"))

    def write_system(self, body: Node, blocks: Sequence[Block]) -> None:
        body["instructions"] = "".join(block.text for block in blocks)

    def write(self, message: Node, block: Block) -> Node:
        field = {"call": "arguments", "result": "output"}.get(block.kind, "content")
        return {**message, field: with_text(message[field], block, "input_text")}

    def without(self, message: Node, thinking: Sequence[Block]) -> list[Node]:
        return []

    def mark_effort(self, body: Node, marks: Mapping[int, Block]) -> None:
        for index, mark in sorted(marks.items(), reverse=True):
            body["input"].insert(index, {"type": _EFFORT_MARKER, "reasoning": {"effort": mark.text}})


def _is_from_model(item: Node) -> bool:
    return item.get("type") in ("function_call", "reasoning") or item.get("role") == "assistant"


def sendable(body: Node) -> Node:
    """Hermes's last check of `input` refuses an effort marker, and the SDK lets `extra_body` stand in for a field.

    For when all plugins have edited the request, since any later edit of `input` would be lost.
    """
    items = body.get("input")
    if not isinstance(items, list):
        return body
    checked = [item for item in items if not (isinstance(item, dict) and item.get("type") == _EFFORT_MARKER)]
    if len(checked) == len(items):
        return body
    return {**body, "input": checked, "extra_body": {**(body.get("extra_body") or {}), "input": items}}
