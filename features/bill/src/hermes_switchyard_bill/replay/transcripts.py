"""A conversation's requests in each wire format, as Hermes builds them. Each message is converted once."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from .._hermes import Head
from .recordings import Use

Node = dict[str, Any]
Calls = Mapping[str, Use]
"""A reply's tool calls, by id."""

EFFORT = "high"
_MOST_MARKERS = 4
_USES_RESPONSES = re.compile(r"gpt-[5-9]")


class Transcript(ABC):
    route: ClassVar[Mapping[str, str]]

    def __init__(self, model: str, head: Head) -> None:
        self._model = model
        self._head = head
        self._tools = [self._tool(tool["function"]) for tool in head.tools]
        self._messages: list[Node] = []

    @abstractmethod
    def body(self) -> Node:
        """The next request. It shares its messages with earlier ones, so they must not be changed in place."""

    @abstractmethod
    def add_reply(self, text: str, thinking: str, calls: Calls) -> None: ...

    @abstractmethod
    def add_result(self, call_id: str, text: str) -> None: ...

    def add_user(self, text: str) -> None:
        self._messages.append({"role": "user", "content": text})

    @abstractmethod
    def _tool(self, function: Node) -> Node: ...

    def _signature(self) -> str:
        return f"signature {len(self._messages)}"


class Chat(Transcript):
    route: ClassVar = {"provider": "custom", "base_url": "https://replay.invalid/v1", "api_mode": "chat_completions"}

    def body(self) -> Node:
        messages = [{"role": "system", "content": "".join(self._head.system)}, *self._messages]
        return {"model": self._model, "messages": messages, "tools": self._tools, "reasoning_effort": EFFORT}

    def add_reply(self, text: str, thinking: str, calls: Calls) -> None:
        self._messages.append(chat_reply(text, calls))

    def add_result(self, call_id: str, text: str) -> None:
        self._messages.append({"role": "tool", "tool_call_id": call_id, "content": text})

    def _tool(self, function: Node) -> Node:
        return {"type": "function", "function": function}


class Responses(Transcript):
    route: ClassVar = {"provider": "openai", "base_url": "https://api.openai.com/v1", "api_mode": "codex_responses"}

    def body(self) -> Node:
        head = {"model": self._model, "instructions": "".join(self._head.system), "tools": self._tools}
        return {**head, "input": list(self._messages), "reasoning": {"effort": EFFORT, "summary": "auto"}}

    def add_reply(self, text: str, thinking: str, calls: Calls) -> None:
        if thinking:
            summary = [{"type": "summary_text", "text": thinking}]
            self._messages.append({"type": "reasoning", "encrypted_content": self._signature(), "summary": summary})
        if text:
            self._messages.append({"role": "assistant", "content": text})
        for call_id, use in calls.items():
            call = {"call_id": call_id, "name": use.tool, "arguments": arguments_of(use)}
            self._messages.append({"type": "function_call", **call})

    def add_result(self, call_id: str, text: str) -> None:
        self._messages.append({"type": "function_call_output", "call_id": call_id, "output": text})

    def _tool(self, function: Node) -> Node:
        return {"type": "function", "strict": False, **function}


class Anthropic(Transcript):
    route: ClassVar = {
        "provider": "anthropic",
        "base_url": "https://api.anthropic.com",
        "api_mode": "anthropic_messages",
    }

    def __init__(self, model: str, head: Head) -> None:
        super().__init__(model, head)
        self._marker = {"type": "ephemeral", "ttl": "1h"} if head.cache_ttl == "1h" else {"type": "ephemeral"}
        self._ends: list[tuple[int, int]] = []
        """Where each of Hermes's messages ends: the index of a message here, and of a block in it."""
        self._latest_reply: int | None = None

    def body(self) -> Node:
        system = [{"type": "text", "text": part, "cache_control": self._marker} for part in self._head.system]
        messages = list(self._messages)
        for index, place in self._ends[len(system) - _MOST_MARKERS :]:
            blocks = list(messages[index]["content"])
            blocks[place] = {**blocks[place], "cache_control": self._marker}
            messages[index] = {**messages[index], "content": blocks}
        reasoning = {"thinking": {"type": "adaptive"}, "output_config": {"effort": EFFORT}}
        return {"model": self._model, "system": system, "messages": messages, "tools": self._tools, **reasoning}

    def add_user(self, text: str) -> None:
        self._add_to_user({"type": "text", "text": text})

    def add_result(self, call_id: str, text: str) -> None:
        self._add_to_user({"type": "tool_result", "tool_use_id": call_id, "content": text})

    def add_reply(self, text: str, thinking: str, calls: Calls) -> None:
        if self._latest_reply is not None and not self._head.keeps_old_thinking:
            kept = [block for block in self._messages[self._latest_reply]["content"] if block["type"] != "thinking"]
            self._messages[self._latest_reply] = {"role": "assistant", "content": kept}
        blocks: list[Node] = []
        if thinking:
            blocks.append({"type": "thinking", "thinking": thinking, "signature": self._signature()})
        if text or not calls:
            blocks.append({"type": "text", "text": text or "(empty)"})
        blocks += [
            {"type": "tool_use", "id": key, "name": use.tool, "input": use.arguments} for key, use in calls.items()
        ]
        self._latest_reply = len(self._messages)
        self._ends.append((self._latest_reply, -1))
        self._messages.append({"role": "assistant", "content": blocks})

    def _add_to_user(self, block: Node) -> None:
        joins = self._messages and self._messages[-1]["role"] == "user"
        blocks: Sequence[Node] = self._messages.pop()["content"] if joins else ()
        self._ends.append((len(self._messages), len(blocks)))
        self._messages.append({"role": "user", "content": [*blocks, block]})

    def _tool(self, function: Node) -> Node:
        schema = function.get("parameters") or {"type": "object"}
        return {"name": function["name"], "description": function.get("description", ""), "input_schema": schema}


def wire_for(model: str, cache: str) -> type[Transcript]:
    if cache == "markers":
        return Anthropic
    return Responses if _USES_RESPONSES.search(model) else Chat


def arguments_of(use: Use) -> str:
    return json.dumps(use.arguments, ensure_ascii=False, separators=(",", ":"))


def chat_reply(text: str, calls: Calls) -> Node:
    """A reply in the format that Hermes keeps its history in."""
    reply: Node = {"role": "assistant", "content": text}
    for call_id, use in calls.items():
        function = {"name": use.tool, "arguments": arguments_of(use)}
        reply.setdefault("tool_calls", []).append({"id": call_id, "type": "function", "function": function})
    return reply
