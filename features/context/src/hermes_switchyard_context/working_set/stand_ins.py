"""What stands in a request for a result or an argument that was set aside. It quotes, and never summarises."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from hermes_switchyard.prompt import Block, Pieces, Quote, ReplaceArguments, ReplaceResult

from .. import payload
from ..evidence import evidence_id
from ..governor.anchors import MARK, heading, is_anchor
from ..governor.policy import Item

State = Literal["set aside", "superseded", "applied"]

_FEWEST_SAVED = 150
_BULKY_ARGUMENTS = {
    "write_file": ("content",),
    "patch": ("old_string", "new_string", "patch"),
    "terminal": ("command",),
    "execute_code": ("code",),
}
_DEFINITION = re.compile(
    r"^(?: *\d+[|→\t])?(?: {0,4}|\t)(?:(?:export|default|pub|public|private|static|async|abstract) )*"
    r"(?:def|class|func|function|fn|type|interface|struct|enum|trait|impl|module) (?:\([^)\n]{1,60}\) )?\w+",
    re.MULTILINE,
)
_HEADING = re.compile(r"^(?: *\d+[|→\t])?#{1,3} .{1,60}", re.MULTILINE)
_OUTLINE_SHARE = 0.05
_QUOTED_CHARS = 120


class StandIn(NamedTuple):
    edit: ReplaceResult | ReplaceArguments
    saved: int
    """Characters."""


def for_result(item: Item, result: Block, state: State, way_back: str) -> StandIn | None:
    """`None` if it would hardly be shorter."""
    edit = _result_edit(item, state, way_back) if len(result.text) > _FEWEST_SAVED else None
    return _if_shorter(edit, result)


def for_arguments(item: Item, call: Block, way_back: str) -> StandIn | None:
    edit = _arguments_edit(item, call.tool, call.original, way_back) if len(call.text) > _FEWEST_SAVED else None
    return _if_shorter(edit, call)


def is_stand_in(block: Block) -> bool:
    if block.kind == "call":
        return block.text != block.original and MARK in block.text
    return is_anchor(block.text) and not is_anchor(block.original)


def _if_shorter(edit: ReplaceResult | ReplaceArguments | None, block: Block) -> StandIn | None:
    text = edit and edit.text(block.original)
    saved = len(block.text) - len(text) if text else 0
    return StandIn(edit, saved) if edit and saved >= _FEWEST_SAVED else None


@lru_cache(maxsize=2_048)  # a candidate is weighed at every request until its batch pays
def _result_edit(item: Item, state: State, way_back: str) -> ReplaceResult:
    result, content = payload.read(item.content), item.content
    pieces: list[str | Quote] = [heading(evidence_id(content), len(content), state, way_back, failed=item.failed)]
    if state == "set aside" and not payload.is_untrusted(content):
        for start, stop in _excerpts(item, result.body):
            pieces += ["\n", Quote(result.name, start, stop)]
    if result.end < len(content):  # Hermes's notes, such as a folder's own rules
        pieces.append(Quote("", result.end, len(content)))
    return ReplaceResult.of(Block("result", item.id, content, content), pieces)


@lru_cache(maxsize=2_048)
def _arguments_edit(item: Item, tool: str, original: str, way_back: str) -> ReplaceArguments | None:
    arguments: dict[str, Pieces] = {}
    for name in _BULKY_ARGUMENTS.get(tool, ()):
        if isinstance(value := item.args.get(name), str):
            anchor = heading(evidence_id(value), len(value), "sent in full, then set aside", way_back)
            # A command's first line says what the rest was for.
            opening = min(len(value.partition("\n")[0]), _QUOTED_CHARS) if name == "command" else 0
            if len(value) - opening - len(anchor) >= _FEWEST_SAVED:
                arguments[name] = [Quote(name, 0, opening), "\n", anchor] if opening else [anchor]
    return ReplaceArguments.of(Block("call", item.id, original, original), arguments) if arguments else None


def _excerpts(item: Item, body: str) -> Iterator[tuple[int, int]]:
    """A file's outline, or a command's last line, which is usually its verdict."""
    if item.subject.kind == "read":
        pattern = _HEADING if item.file.endswith((".md", ".mdx")) else _DEFINITION
        room = len(body) * _OUTLINE_SHARE
        for found in pattern.finditer(body):
            if (room := room - len(found[0])) < 0:
                return
            yield found.span()
    elif item.tool == "terminal" and item.subject.kind == "log":
        stop = len(body.rstrip())
        start = body.rfind("\n", 0, stop) + 1
        if stop - start <= _QUOTED_CHARS:
            yield start, stop
