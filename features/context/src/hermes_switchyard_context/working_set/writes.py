"""Sending back a write that would go wrong because of something that was set aside."""

from __future__ import annotations

import json
import re

from attrs import Factory, define

from hermes_switchyard import Block, Decision, ToolCall
from hermes_switchyard.prompt import Prompt

from .. import payload
from ..evidence import ids_in
from ..governor.anchors import MARK
from ..governor.policy import Item
from ..governor.transcript import items_of
from ..settings import REHYDRATE
from .stand_ins import is_stand_in

_ANCHOR = re.compile(rf"{MARK} evidence_id=ev_\w{{6}}")


@define
class _Warned:
    paths: set[str] = Factory(set)


def check(call: ToolCall) -> Decision[Block] | None:
    if call.kind == "read" or call.name.startswith("jev_context_"):
        return None
    way_back = call.turn.how_to_call(REHYDRATE)
    # An anchor that is in a file already must be removable.
    written = json.dumps({name: value for name, value in call.args.items() if name != "old_string"}, default=str)
    if _ANCHOR.search(written):
        message = (
            f"Not run: the arguments hold a {MARK}, which only stands for text that is out of view. "
            f"Send the real text. For what an anchor stands for, call {way_back}."
        )
        return Decision("sent_back", "anchor_copied", Block(message), amounts={"writes_sent_back": 1})
    path, warned = str(call.args.get("path")), call.turn.conversation.state(_Warned).paths
    if call.name == "write_file" and call.turn.sent and path not in warned and _is_out_of_view(call.turn.sent, path):
        warned.add(path)
        message = (
            "Not run: this replaces the whole file, and what you knew of it has been set aside. "
            "Read it first, or repeat this call if none of it is to be kept."
        )
        return Decision("sent_back", "overwrites_unseen", Block(message), amounts={"writes_sent_back": 1})
    return None


def _is_out_of_view(prompt: Prompt, path: str) -> bool:
    """The file's last whole text, or something later, was set aside and has not been fetched back."""
    items = items_of(prompt)
    rehydrated = {key for item in items if item.tool == REHYDRATE for key in ids_in(str(item.args))}
    for item in reversed(items):
        if item.file != path or item.failed:
            continue
        block = prompt.block("call" if item.edits else "result", item.id)
        if block and is_stand_in(block) and rehydrated.isdisjoint(ids_in(block.text)):
            return True
        if _shows_whole_file(item):
            return False
    return False


def _shows_whole_file(item: Item) -> bool:
    if item.edits:
        return item.subject.kind == "write"
    fields = payload.read(item.content).fields
    return "content" in fields and not fields.get("truncated") and item.args.get("offset") in (None, 0, 1)
