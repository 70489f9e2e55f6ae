"""Anthropic's Messages format."""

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

EFFORT_BETA = "mid-conversation-output-config-2026-07-01"
BINDING_BETA = "thinking-binding-controls-2026-08-01"


def read(body: Mapping[str, Any], betas: Collection[str]) -> Request:
    parts = [_tool(tool, f"tools.{index}") for index, tool in enumerate(body.get("tools") or ())]
    parts += [_block("system", block, f"system.{index}") for index, block in enumerate(blocks_of(body.get("system")))]
    for index, message in enumerate(body["messages"]):
        parts += _message(message, f"messages.{index}", betas)
    thinking = body.get("thinking") or {}
    if "block_binding" in thinking and BINDING_BETA not in betas:
        raise RefusedError(f"thinking.block_binding needs {BINDING_BETA} in the anthropic-beta header")
    drops = thinking.get("block_binding", {}).get("prefix_mismatch_behavior") == "drop_block"
    effort = (body.get("output_config") or {}).get("effort") or thinking.get("budget_tokens", "")
    return Request(parts, str(effort), drops)


def _tool(tool: Mapping[str, Any], path: str) -> Part:
    if "type" not in tool["input_schema"]:
        raise RefusedError(f"{path}.input_schema.type: Field required")
    return tool_part(path, tool, tool["input_schema"], life_of(tool, path))


def _message(message: Mapping[str, Any], path: str, betas: Collection[str]) -> list[Part]:
    role, blocks = message["role"], blocks_of(message["content"])
    if role == "system" and not blocks:
        if EFFORT_BETA not in betas:
            raise RefusedError(f"{path}.output_config needs {EFFORT_BETA} in the anthropic-beta header")
        return [Part("effort", path, message["output_config"]["effort"])]
    if role not in ("user", "assistant") or not blocks or message.keys() - {"role", "content"}:
        raise RefusedError(f"{path}: a message has the role user or assistant, some content, and nothing else")
    return [_block(role, block, f"{path}.content.{index}") for index, block in enumerate(blocks)]


def _block(role: str, block: Mapping[str, Any], path: str) -> Part:
    life = life_of(block, path)
    match block["type"], role:
        case "thinking", "assistant":
            return Part("thinking", path, block["thinking"], block["signature"], life)
        case "tool_use", "assistant":
            return call_part(path, block["id"], block["name"], block["input"], life)
        case "tool_result", "user":
            if any("cache_control" in inner for inner in blocks_of(block.get("content"))):
                raise RefusedError(f"{path}: cache_control belongs on the tool_result, not inside its content")
            return result_part(path, block["tool_use_id"], block.get("content"), life)
        case "text", _ if not block["text"].strip():
            raise RefusedError(f"{path}: text content blocks must not be blank")
        case ("text", _) | ("image" | "document", "user"):
            return content_part(role, block, path)
    raise RefusedError(f"{path}: a {block['type']} block cannot be sent as {role}")


def whole(answer: Answer) -> dict[str, Any]:
    reply, tokens = answer.reply, answer.tokens
    content: list[dict[str, Any]] = []
    if reply.thinking:
        content.append({"type": "thinking", "thinking": reply.thinking, "signature": answer.signature})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    content += [{"type": "tool_use", "id": key, "name": use.tool, "input": use.args} for key, use in answer.calls]
    usage = {
        "input_tokens": tokens.fresh,
        "cache_read_input_tokens": tokens.read,
        "cache_creation_input_tokens": tokens.written,
        "cache_creation": {
            "ephemeral_5m_input_tokens": tokens.written - tokens.written_for_an_hour,
            "ephemeral_1h_input_tokens": tokens.written_for_an_hour,
        },
        "output_tokens": tokens.output,
    }
    return {
        "id": f"msg_{answer.id}",
        "type": "message",
        "role": "assistant",
        "model": answer.model,
        "content": content,
        "stop_reason": "tool_use" if reply.uses else "end_turn",
        "stop_sequence": None,
        "usage": usage,
        "input_transformations": [
            {"type": "thinking_dropped", "path": path, "reason": "prefix_binding_mismatch"} for path in answer.dropped
        ],
    }


def events(answer: Answer) -> Iterator[Event]:
    message = whole(answer)
    yield _event("message_start", message={**message, "content": [], "stop_reason": None})
    for index, block in enumerate(message["content"]):
        empty, deltas = _in_pieces(block)
        yield _event("content_block_start", index=index, content_block={**block, **empty})
        for delta in deltas:
            yield _event("content_block_delta", index=index, delta=delta)
        yield _event("content_block_stop", index=index)
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield _event("message_delta", delta=ending, usage={"output_tokens": answer.tokens.output})
    yield _event("message_stop")


def _in_pieces(block: Mapping[str, Any]) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """The fields that start empty, and the deltas that fill them."""
    if block["type"] == "tool_use":
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
    fields = [field for field in block if field != "type"]
    return dict.fromkeys(fields, ""), [{"type": f"{field}_delta", field: block[field]} for field in fields]


def _event(name: str, **data: Any) -> Event:
    return name, {"type": name, **data}
