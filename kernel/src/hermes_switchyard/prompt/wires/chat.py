"""OpenAI's chat completions, with the cache markers that OpenRouter and others accept."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..parts import Block, ToolSpec
from .wire import Node, Reader, Wire, life_of, text_content, with_item, with_marker, with_text

_THINKING_FIELDS = ("reasoning_details", "reasoning_content", "reasoning")


class Chat(Wire):
    api_mode = "chat_completions"

    def read(self, body: Mapping[str, Any], reader: Reader) -> None:
        messages = body.get("messages") or ()
        # Some relays refuse a marker on a result, so only a route on which Hermes marks one is known to take it.
        marks_results = any(life_of(_last_part(message)) for message in messages[-8:] if message["role"] == "tool")
        for message in reader.unread(messages, marks_results):
            role, content = message["role"], message.get("content")
            if role == "tool":
                carrier = _last_part(message)
                markable = content and (marks_results or life_of(carrier))
                reader.result(message.get("tool_call_id") or "", content, node=carrier if markable else None)
            elif role == "assistant":
                self._read_reply(message, reader)
            elif role == "user":
                reader.content("user", content)
            else:
                reader.content("other" if reader.message else "system", content)

    def _read_reply(self, message: Node, reader: Reader) -> None:
        reader.step += 1
        details, thought = message.get("reasoning_details"), message.get("reasoning_content")
        if details:
            text = "".join(detail.get("text") or detail.get("thinking") or "" for detail in details)
            reader.thinking(text, details[-1].get("signature") or details[-1].get("data"))
        elif thought and thought.strip():
            reader.thinking(thought, None)
        reader.content("reply", message.get("content"))
        for index, call in enumerate(message.get("tool_calls") or ()):
            reader.call(call.get("id") or "", call["function"]["name"], call["function"].get("arguments") or "", index)

    def write_system(self, body: Node, blocks: Sequence[Block]) -> None:
        body["messages"][0] = {**body["messages"][0], "content": text_content(blocks)}

    def write(self, message: Node, block: Block) -> Node:
        if block.kind == "call":
            call = message["tool_calls"][block.part]
            edited = {**call, "function": {**call["function"], "arguments": block.text}}
            return with_item(message, "tool_calls", block.part, edited)
        if block.text != block.original:
            message = {**message, "content": with_text(message["content"], block)}
        return with_marker(message, block.part, block.marker)

    def without(self, message: Node, thinking: Sequence[Block]) -> list[Node]:
        return [{field: value for field, value in message.items() if field not in _THINKING_FIELDS}]

    def function(self, tool: Node) -> Node:
        return tool.get("function") or {}

    def write_tool(self, tool: Node, spec: ToolSpec) -> Node:
        return {**tool, "function": super().write_tool(tool["function"], spec)}


def _last_part(message: Node) -> Node:
    content = message.get("content")
    return content[-1] if content and isinstance(content, list) else {}
