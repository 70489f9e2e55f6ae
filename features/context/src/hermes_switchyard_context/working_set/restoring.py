"""Bringing everything back: an anchor must not outlast the tool that it names."""

from __future__ import annotations

from hermes_switchyard import Decision
from hermes_switchyard.prompt import Block, EditPrompt, Prompt, Quote, ReplaceArguments, ReplaceResult

from . import thinking
from .stand_ins import is_stand_in


def restored(prompt: Prompt) -> Decision[EditPrompt] | None:
    anchored = {at: block for at, block in enumerate(prompt.blocks) if is_stand_in(block)}
    if not anchored or (min(anchored) < prompt.bound_until and not thinking.between_turns(prompt)):
        return None
    edits = [*thinking.lost_by_change(prompt, min(anchored)), *map(_whole, anchored.values())]
    return Decision("restored", "no_way_back", EditPrompt(edits))


def _whole(block: Block) -> ReplaceResult | ReplaceArguments:
    if block.kind == "call":
        return ReplaceArguments.of(block, {})
    return ReplaceResult.of(block, [Quote("", 0, len(block.original))])
