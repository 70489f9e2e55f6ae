"""OpenAI's Responses format."""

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
    result_part,
    tool_part,
)


def read(body: Mapping[str, Any], betas: Collection[str]) -> Request:
    tools = enumerate(body.get("tools") or ())
    parts = [tool_part(f"tools.{index}", tool, tool.get("parameters", {})) for index, tool in tools]
    if body.get("instructions"):
        parts.append(Part("system", "instructions", body["instructions"]))
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    for index, item in enumerate(items):
        parts += _item(item, f"input.{index}")
    for part in parts:
        if part.life:
            raise RefusedError(f"Unknown parameter: {part.path}.cache_control")
    return Request(parts, (body.get("reasoning") or {}).get("effort", ""), drops_stale_thinking=True)


def _item(item: Mapping[str, Any], path: str) -> list[Part]:
    match item.get("type", "message"):
        case "message":
            role = "system" if item["role"] == "developer" else item["role"]
            return [content_part(role, block, path) for block in blocks_of(item["content"])]
        case "reasoning":
            text = "".join(block["text"] for block in item["summary"])
            return [Part("thinking", path, text, item["encrypted_content"])]
        case "function_call":
            return [call_part(path, item["call_id"], item["name"], json.loads(item["arguments"]))]
        case "function_call_output":
            return [result_part(path, item["call_id"], item["output"])]
        case "configuration_update":
            return [Part("effort", path, item["reasoning"]["effort"])]
    raise RefusedError(f"{path}: unknown item type {item['type']}")


def whole(answer: Answer) -> dict[str, Any]:
    reply, tokens = answer.reply, answer.tokens
    output: list[dict[str, Any]] = []
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        output.append(
            {"type": "reasoning", "id": f"rs_{answer.id}", "summary": summary, "encrypted_content": answer.signature}
        )
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append({"type": "message", "id": f"msg_{answer.id}", "role": "assistant", "content": content})
    for call_id, use in answer.calls:
        call = {"call_id": call_id, "name": use.tool, "arguments": json.dumps(use.args)}
        output.append({"type": "function_call", "id": f"fc_{call_id}", **call})
    usage = {
        "input_tokens": tokens.prompt,
        "input_tokens_details": {"cached_tokens": tokens.read},
        "output_tokens": tokens.output,
        "output_tokens_details": {"reasoning_tokens": tokens.thinking},
        "total_tokens": tokens.prompt + tokens.output,
    }
    return {
        "id": f"resp_{answer.id}",
        "object": "response",
        "created_at": 0,
        "model": answer.model,
        "status": "completed",
        "output": [{**item, "status": "completed"} for item in output],
        "usage": usage,
    }


def events(answer: Answer) -> Iterator[Event]:
    response = whole(answer)
    yield _event("created", response={**response, "status": "in_progress", "output": [], "usage": None})
    for index, item in enumerate(response["output"]):
        yield _event("output_item.added", output_index=index, item=item)
        if item["type"] == "message":
            place = {"output_index": index, "item_id": item["id"], "content_index": 0}
            yield _event("output_text.delta", delta=answer.reply.text, **place)
        yield _event("output_item.done", output_index=index, item=item)
    yield _event("completed", response=response)


def _event(name: str, **data: Any) -> Event:
    return f"response.{name}", {"type": f"response.{name}", **data}
