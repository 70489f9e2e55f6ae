"""The prefix that a new conversation in the terminal would get, for `try` and `eval prefix`."""

from __future__ import annotations

import os

from hermes_switchyard import Conversation, Decision, Turn
from hermes_switchyard.console.output import count
from hermes_switchyard.prompt import Prompt, Route, edited

from . import _hermes, choice, requests
from .settings import PrefixKit

_NO_MANUAL = "No manual would follow this message."


def first_request(kit: PrefixKit, message: str) -> tuple[Turn, Prompt]:
    """With Hermes's tools and skill index. The rest of the system prompt does not change, and is left out."""
    tools = _hermes.terminal_tools(kit.host_config)
    functions = ({"name": own.name, "description": own.description, "parameters": own.parameters} for own in tools)
    body = {
        "tools": [{"type": "function", "function": function} for function in functions],
        "messages": [
            {"role": "system", "content": _hermes.skill_index(tools) or "You are Hermes Agent."},
            {"role": "user", "content": message},
        ],
    }
    name = f"preview-{os.urandom(4).hex()}"
    turn = Turn(name, Conversation(name), message, platform="cli")
    plain = Prompt.read(body, Route(api_mode="chat_completions"))
    return turn, edited(plain, choice.opening(kit, turn, plain))


def show(kit: PrefixKit, message: str) -> Decision[None] | None:
    turn, prompt = first_request(kit, message)
    if not prompt.tools:
        return None
    declared = {tool.name for tool in prompt.tools}
    every = _hermes.terminal_tools(kit.host_config, deferred_too=True) if "tool_call" in declared else []
    deferred = {tool.name: tool for tool in every if tool.name not in declared}
    attached, edits = requests.attach_ahead(kit, turn, prompt, deferred, wait=True)
    added = edited(prompt, edits).blocks[-1].chars - prompt.blocks[-1].chars
    briefs = choice.briefed(prompt)
    lines = [
        f"Tool schemas: {_change(prompt.plain.blocks[0].chars, prompt.blocks[0].chars)}, with "
        f"{count(len(briefs), 'brief')}. Whole: {', '.join(sorted(declared - briefs.keys())) or 'none'}.",
        f"Skill index: {_change(len(prompt.plain.system), len(prompt.system))}.",
        f"Manuals after the message: {', '.join(attached)} ({added:,} characters)." if attached else _NO_MANUAL,
    ]
    detail = requests.sizes(prompt) | {"manuals": attached}
    return Decision("shortened", "first_request", detail=detail, line="\n".join(lines))


def _change(before: int, after: int) -> str:
    if before == after:
        return f"{before:,} characters, unchanged"
    return f"{before:,} characters before, {after:,} after ({after / before:.0%})"
