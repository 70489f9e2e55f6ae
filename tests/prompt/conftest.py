import json

import pytest

from hermes_switchyard.prompt import Route

MARKER = {"cache_control": {"type": "ephemeral"}}
SCHEMA = {"type": "object", "properties": {"path": {"type": "string", "description": "Where."}}}
SYSTEM = "You are Hermes. " * 40 + "\nToday is Monday."


def chat(steps, marked):
    messages = [{"role": "system", "content": SYSTEM}]
    for user, calls in steps:
        messages += [{"role": "user", "content": user}] if user else []
        if calls:
            made = [{"id": i, "function": {"name": "read_file", "arguments": json.dumps(a)}} for i, a, _ in calls]
            messages.append({"role": "assistant", "content": None, "tool_calls": made})
            messages += [{"role": "tool", "tool_call_id": i, "content": result} for i, _, result in calls]
    for message in (messages[0], messages[-1]) if marked else ():
        message["content"] = [{"type": "text", "text": message["content"], **MARKER}]
    tool = {"type": "function", "function": {"name": "read_file", "description": "Reads.", "parameters": SCHEMA}}
    return {"messages": messages, "tools": [tool], "reasoning_effort": "high"}


def anthropic(steps, marked):
    messages = []
    for user, calls in steps:
        messages += [{"role": "user", "content": [{"type": "text", "text": user}]}] if user else []
        if calls:
            made = [{"type": "tool_use", "id": i, "name": "read_file", "input": a} for i, a, _ in calls]
            results = [{"type": "tool_result", "tool_use_id": i, "content": result} for i, _, result in calls]
            messages += [{"role": "assistant", "content": made}, {"role": "user", "content": results}]
    system = [{"type": "text", "text": SYSTEM}]
    for part in (system[0], messages[-1]["content"][-1]) if marked else ():
        part.update(MARKER)
    tools = [{"name": "read_file", "description": "Reads.", "input_schema": SCHEMA}]
    return {"system": system, "messages": messages, "tools": tools, "output_config": {"effort": "high"}}


def responses(steps, marked):
    items = []
    for user, calls in steps:
        items += [{"role": "user", "content": user}] if user else []
        for i, arguments, _ in calls:
            items.append(
                {"type": "function_call", "call_id": i, "name": "read_file", "arguments": json.dumps(arguments)}
            )
        items += [{"type": "function_call_output", "call_id": i, "output": result} for i, _, result in calls]
    tools = [{"type": "function", "name": "read_file", "description": "Reads.", "parameters": SCHEMA}]
    return {"instructions": SYSTEM, "input": items, "tools": tools, "reasoning": {"effort": "high"}}


class Format:
    """Makes a request from steps: a user's message or none, and calls as (id, arguments, result)."""

    def __init__(self, api_mode, build):
        self.api_mode, self._build = api_mode, build
        self.route = Route("custom", "mock-1", api_mode=api_mode)

    def body(self, steps, marked=False):
        return self._build(steps, marked)


FORMATS = {
    "chat": Format("chat_completions", chat),
    "anthropic": Format("anthropic_messages", anthropic),
    "responses": Format("codex_responses", responses),
}


@pytest.fixture(params=FORMATS, scope="session")
def wire(request):
    return FORMATS[request.param]


@pytest.fixture(scope="session")
def formats():
    return FORMATS
