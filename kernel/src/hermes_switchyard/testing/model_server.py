"""A scripted stand-in for the main model, speaking OpenAI's chat completions."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from .loopback import Exchange, Loopback


class Use(NamedTuple):
    """A tool call for the model to make."""

    tool: str
    args: Mapping[str, Any] = {}

    def given(self, offered: Collection[str]) -> Use:
        """The call as a model makes it: through `tool_call` when Hermes has deferred the tool."""
        if self.tool in offered or "tool_call" not in offered:
            return self
        return Use("tool_call", {"calls": [{"name": self.tool, "arguments": self.args}]})


Step = str | int | Use | Sequence[Use]
"""A reply, an HTTP error status, or tool calls."""


class FakeModel(Loopback):
    def __init__(self) -> None:
        super().__init__()
        self.url = f"{self.origin}/v1"
        self.script: list[Step] = []
        """The next steps of the conversation. When it runs out, `respond` takes over."""
        self.respond: Callable[[dict[str, Any]], Step] = lambda request: "Done."
        self.respond_aside: Callable[[dict[str, Any]], Step] = lambda request: "A title"
        self.usage: Callable[[dict[str, Any]], Mapping[str, Any]] = _usage
        self.requests: list[dict[str, Any]] = []
        """The conversation's requests."""
        self.asides: list[dict[str, Any]] = []
        """The others: titles, summaries and smart approvals."""

    def serve(self, exchange: Exchange) -> None:
        request = json.loads(exchange.raw)
        if "messages" not in request and "input" not in request:  # one of Hermes's probes
            exchange.reply({}, 404)
            return
        if is_conversation(request):
            self.requests.append(request)
            step = self.script.pop(0) if self.script else self.respond(request)
        else:
            self.asides.append(request)
            step = self.respond_aside(request)
        if isinstance(step, int):
            exchange.reply({"error": {"message": "Scripted refusal", "type": "invalid_request_error"}}, step)
            return
        message, usage = _message(step, len(self.requests), _offered(request)), self.usage(request)
        choice = {"index": 0, "finish_reason": "stop" if isinstance(step, str) else "tool_calls"}
        head = {"id": f"reply-{len(self.requests)}", "created": 0, "model": request.get("model")}
        if not request.get("stream"):
            exchange.reply({**head, "choices": [{**choice, "message": message}], "usage": usage})
            return
        chunks = [
            {**head, "choices": [{"index": 0, "delta": message}]},
            {**head, "choices": [{**choice, "delta": {}}]},
            {**head, "choices": [], "usage": usage},
        ]
        events = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
        exchange.reply(events.encode(), headers={"Content-Type": "text/event-stream"})


def is_conversation(request: Mapping[str, Any]) -> bool:
    """The conversation streams. So may a summary, which is one message with no system prompt or tools."""
    summary = len(request.get("messages") or request.get("input") or ()) == 1 and not request.keys() & {
        "system",
        "tools",
    }
    return bool(request.get("stream")) and not summary


def _offered(request: Mapping[str, Any]) -> set[str]:
    return {tool.get("function", tool).get("name") for tool in request.get("tools") or ()}


def _message(step: str | Use | Sequence[Use], number: int, offered: Collection[str]) -> dict[str, Any]:
    if isinstance(step, str):
        return {"role": "assistant", "content": step}
    uses = [use.given(offered) for use in ([step] if isinstance(step, Use) else step)]
    calls = [
        {
            "index": index,
            "id": f"call_{number}_{index}",
            "type": "function",
            "function": {"name": use.tool, "arguments": json.dumps(use.args)},
        }
        for index, use in enumerate(uses)
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def _usage(request: Mapping[str, Any]) -> Mapping[str, Any]:
    prompt = len(json.dumps(request)) // 4
    return {"prompt_tokens": prompt, "completion_tokens": 20, "total_tokens": prompt + 20}
