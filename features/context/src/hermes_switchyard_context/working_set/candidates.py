"""What a request could do without, each with what would stand in for it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from hermes_switchyard.prompt import Block, Prompt

from ..governor import reuse
from ..governor.anchors import is_anchor
from ..governor.policy import Item
from ..governor.transcript import MANUAL, pins, turns_of
from . import stand_ins
from .stand_ins import StandIn, State


def candidates(
    prompt: Prompt, items: Sequence[Item], fetched: Collection[Item], *, due: float, way_back: str
) -> dict[int, StandIn]:
    """By position. `due` is the share of its life after which an item may go, unless it was `fetched` back."""
    blocks, positions = prompt.blocks, prompt.positions
    pinned = dict(zip(items, pins(items, prompt.steps), strict=True))
    live = [item for item in items if not _is_done_with(item, blocks[positions["result", item.id]])]
    echoes = reuse.echoes(live)
    found: dict[int, StandIn | None] = {}
    for item, outlook in zip(live, reuse.outlooks(live, prompt.steps, turns_of(prompt)), strict=True):
        is_spent = outlook.superseded or (outlook.idle >= due and item not in fetched)
        # An edit's result only echoes its arguments, which stay while the file is in use.
        is_echo = item in echoes
        if pinned[item] or not (is_spent or is_echo):
            continue
        result, call = positions["result", item.id], positions.get(("call", item.id))
        has_manual = item.failed and MANUAL in blocks[result].text  # another feature adds one to a failure
        if not (has_manual or is_anchor(blocks[result].text)):
            state: State = "applied" if is_echo else "superseded" if outlook.superseded else "set aside"
            found[result] = stand_ins.for_result(item, blocks[result], state, way_back)
        if is_spent and call is not None and blocks[call].text == blocks[call].original:
            found[call] = stand_ins.for_arguments(item, blocks[call], way_back)
    return {at: stand_in for at, stand_in in found.items() if stand_in}


def _is_done_with(item: Item, result: Block) -> bool:
    """What is out of view supersedes nothing. An edit is still in view through its arguments."""
    return not item.edits and is_anchor(result.text)
