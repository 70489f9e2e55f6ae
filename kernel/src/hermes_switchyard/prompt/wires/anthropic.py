"""Anthropic's Messages."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..parts import Block, Kind, to_json
from .wire import Node, Reader, Wire, text_content, with_item, with_marker, with_text

EFFORT_BETA = "mid-conversation-output-config-2026-07-01"
# A marker takes effect only beside new input, which results alone are not.
_NEW_INPUT = {"type": "text", "text": "[Switchyard changed the reasoning level. Carry on with the task.]"}


class Anthropic(Wire):
    api_mode = "anthropic_messages"
    schema = "input_schema"
    marks_tools = True
    marks_effort = True

    def read(self, body: Mapping[str, Any], reader: Reader) -> None:
        reader.content("system", body.get("system"))
        for message in reader.unread(body.get("messages") or ()):
            content, replies = message.get("content"), message["role"] == "assistant"
            reader.step += replies
            kind: Kind = "reply" if replies else "user" if message["role"] == "user" else "other"
            if isinstance(content, list):
                for index, part in enumerate(content):
                    self._read_part(kind, index, part, reader)
            else:
                reader.content(kind, content)

    def _read_part(self, kind: Kind, index: int, part: Node, reader: Reader) -> None:
        match part.get("type"):
            case "tool_use":
                reader.call(part["id"], part["name"], to_json(part.get("input")), index, part)
            case "tool_result":
                reader.result(part["tool_use_id"], part.get("content"), index, part)
            case "thinking" | "redacted_thinking":
                reader.thinking(part.get("thinking") or "", part.get("signature") or part.get("data"), index)
            case _:
                reader.part(kind, index, part)

    def write_system(self, body: Node, blocks: Sequence[Block]) -> None:
        body["system"] = text_content(blocks)

    def write(self, message: Node, block: Block) -> Node:
        if block.text != block.original:
            message = self._with_text(message, block)
        return with_marker(message, block.part, block.marker)

    def _with_text(self, message: Node, block: Block) -> Node:
        if block.kind == "user":
            return {**message, "content": with_text(message["content"], block)}
        part = message["content"][block.part]
        if block.kind == "call":
            return with_item(message, "content", block.part, {**part, "input": json.loads(block.text)})
        return with_item(message, "content", block.part, {**part, "content": with_text(part.get("content"), block)})

    def without(self, message: Node, thinking: Sequence[Block]) -> list[Node]:
        dropped = {block.part for block in thinking}
        kept = [part for index, part in enumerate(message["content"]) if index not in dropped]
        return [{**message, "content": kept}] if kept else []

    def mark_effort(self, body: Node, marks: Mapping[int, Block]) -> None:
        messages = body["messages"]
        for index, mark in sorted(marks.items(), reverse=True):
            before = messages[index - 1] if index else {}
            if isinstance(parts := before.get("content"), list) and parts and parts[-1]["type"] == "tool_result":
                messages[index - 1] = {**before, "content": [*parts, _NEW_INPUT]}
            messages.insert(index, {"role": "system", "content": [], "output_config": {"effort": mark.text}})
        headers = body.get("extra_headers") or {}
        betas = ",".join(filter(None, [headers.get("anthropic-beta"), EFFORT_BETA]))
        body["extra_headers"] = {**headers, "anthropic-beta": betas}
