"""From an edited view back to a request. Whatever was not edited is passed on as it came, uncopied."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from .edits import REMOVE, EditRequest
from .parts import Block
from .view import Prompt
from .wires.wire import Node, Wire, marked


def render(prompt: Prompt) -> dict[str, Any]:
    body, plain, wire = dict(prompt.body), prompt.plain, prompt.wire
    if plain is prompt:
        return body
    if prompt.effort != plain.effort:
        body = with_fields(body, prompt.effort.set_to(prompt.effort.level))
    if wire is None or not prompt.blocks:
        return body
    body[wire.history] = list(body.get(wire.history) or ())
    if prompt.tools and prompt.blocks[0] is not plain.blocks[0]:
        body["tools"] = _tools(prompt, plain, wire)
    system, plain_system = (
        [b for b in own.blocks[: own.history_start] if b.kind == "system"] for own in (prompt, plain)
    )
    if system != plain_system:
        wire.write_system(body, system)
    if prompt.blocks[prompt.history_start :] != plain.blocks[plain.history_start :]:
        _write_history(body, prompt, plain, wire)
    return body


def with_fields(body: Mapping[str, Any], edit: EditRequest) -> dict[str, Any]:
    edited = dict(body)
    for path, value in edit.changes.items():
        edited = _with_field(edited, path, value)
    return edited


def _with_field(holder: Any, path: Sequence[str], value: object) -> Any:
    key, *deeper = path
    if not isinstance(holder, Mapping) or key not in holder:
        return holder
    if value is REMOVE and not deeper:
        return {name: kept for name, kept in holder.items() if name != key}
    return {**holder, key: _with_field(holder[key], deeper, value) if deeper else value}


def _tools(prompt: Prompt, plain: Prompt, wire: Wire) -> list[Node]:
    tools = [
        declared if spec is plain_spec else wire.write_tool(declared, spec)
        for declared, spec, plain_spec in zip(prompt.body["tools"], prompt.tools, plain.tools, strict=True)
    ]
    tools[-1] = marked(tools[-1], prompt.blocks[0].marker)
    return tools


def _write_history(body: Node, prompt: Prompt, plain: Prompt, wire: Wire) -> None:
    messages = body[wire.history]
    unedited = set(map(id, plain.blocks))
    effort_marks: dict[int, Block] = {}
    for block in prompt.blocks[prompt.history_start :]:
        if block.kind == "effort":
            effort_marks[block.message] = block
        elif id(block) not in unedited:
            messages[block.message] = wire.write(messages[block.message], block)

    dropped: defaultdict[int, list[Block]] = defaultdict(list)
    for block in plain.of_kind("thinking"):
        if block.ref not in prompt.positions:
            dropped[block.message].append(block)
    for index in sorted(dropped, reverse=True):
        left = wire.without(messages[index], dropped[index])
        messages[index : index + 1] = left
        if not left:
            effort_marks = {at - (at > index): mark for at, mark in effort_marks.items()}
    if effort_marks:
        wire.mark_effort(body, effort_marks)
