"""OpenAI's chat completions, with the markers and signed thinking that OpenRouter adds for Claude."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from .parts import (
    Answer,
    Event,
    Part,
    RefusedError,
    Request,
    blocks_of,
    call_part,
    content_part,
    life_of,
    result_part,
    tool_part,
)


def read(body: Mapping[str, Any], betas: Collection[str]) -> Request:
    parts = [_tool(tool, f"tools.{index}") for index, tool in enumerate(body.get("tools") or ())]
    for index, message in enumerate(body["messages"]):
        parts += _message(message, f"messages.{index}")
    effort = body.get("reasoning_effort") or (body.get("reasoning") or {}).get("effort") or body.get("verbosity")
    return Request(parts, effort or "")


def _tool(tool: Mapping[str, Any], path: str) -> Part:
    return tool_part(path, tool["function"], tool["function"].get("parameters", {}), life_of(tool, path))


def _message(message: Mapping[str, Any], path: str) -> Iterator[Part]:
    role = "system" if message["role"] == "developer" else message["role"]
    if role not in ("system", "user", "assistant", "tool") or "output_config" in message:
        raise RefusedError(f"{path}: not a message of the chat completions format")
    if "cache_control" in message:
        raise RefusedError(f"{path}: cache_control belongs on a content part")
    if role == "tool":
        yield result_part(path, message["tool_call_id"], message["content"])
        return
    for detail in message.get("reasoning_details") or ():
        yield Part("thinking", f"{path}.reasoning_details", detail["text"], detail["signature"])
    for index, block in enumerate(blocks_of(message.get("content"))):
        yield content_part(role, block, f"{path}.content.{index}")
    for index, call in enumerate(message.get("tool_calls") or ()):
        function = call["function"]
        yield call_part(f"{path}.tool_calls.{index}", call["id"], function["name"], json.loads(function["arguments"]))


def whole(answer: Answer) -> dict[str, Any]:
    reply, tokens = answer.reply, answer.tokens
    message: dict[str, Any] = {"role": "assistant", "content": reply.text or None}
    if reply.thinking:
        message["reasoning"] = reply.thinking
    if reply.thinking and "claude" in answer.model:
        detail = {"type": "reasoning.text", "index": 0, "text": reply.thinking, "signature": answer.signature}
        message["reasoning_details"] = [detail]
    for index, (call_id, use) in enumerate(answer.calls):
        function = {"name": use.tool, "arguments": json.dumps(use.args)}
        call = {"index": index, "id": call_id, "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    usage = {
        "prompt_tokens": tokens.prompt,
        "completion_tokens": tokens.output,
        "total_tokens": tokens.prompt + tokens.output,
        "prompt_tokens_details": {"cached_tokens": tokens.read, "cache_write_tokens": tokens.written},
        "completion_tokens_details": {"reasoning_tokens": tokens.thinking},
    }
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if reply.uses else "stop"}
    return {"id": f"reply-{answer.id}", "created": 0, "model": answer.model, "choices": [choice], "usage": usage}


def events(answer: Answer) -> Iterator[Event]:
    head = whole(answer)
    [choice], usage = head.pop("choices"), head.pop("usage")
    yield "", {**head, "choices": [{"index": 0, "delta": choice["message"]}]}
    yield "", {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield "", {**head, "choices": [], "usage": usage}
    yield "", "[DONE]"
