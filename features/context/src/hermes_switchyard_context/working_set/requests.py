"""Each request's working set: new results lose their escapes, and spent ones are set aside when that pays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from attrs import Factory, define

from hermes_switchyard import Decision, ModelRequest
from hermes_switchyard.prompt import (
    CHARS_PER_TOKEN,
    Block,
    DropThinking,
    Edit,
    EditPrompt,
    Prompt,
    Quote,
    Ref,
    ReplaceArguments,
    ReplaceResult,
)

from .. import _hermes
from ..governor import reuse
from ..governor.anchors import MARK, is_anchor
from ..governor.policy import Item
from ..governor.transcript import MANUAL, items_of, pins, turns_of
from ..settings import REHYDRATE, ContextKit
from . import batches, fetches, stand_ins, thinking
from .plain_text import unescaped
from .stand_ins import StandIn, State

_WORTH_OLD_THINKING = 0.2  # of the history


@define
class _Told:
    """What a conversation's receipts have said already."""

    reasons: set[str] = Factory(set)
    shadowed: set[Ref] = Factory(set)


def decide(kit: ContextKit, request: ModelRequest) -> Decision[EditPrompt] | None:
    prompt, turn = request.prompt, request.turn
    if not prompt.steps:
        return None
    if not kit.settings.context_working_set:
        return _restored(kit, request)
    batch, obstacle = _batch(kit, request)
    if obstacle == "no_way_back" and (restored := _restored(kit, request)):
        return restored
    unread = (block for block in prompt.blocks if block.kind == "result" and block.step == prompt.steps)
    new = [edit for block in unread if block.text == block.original and (edit := unescaped(block))]
    if batch:
        return _set_aside(request, batch, new)
    if obstacle and obstacle not in (told := turn.conversation.state(_Told).reasons):
        told.add(obstacle)
        kit.record(Decision("kept", obstacle), turn, event="before_request")
    return (
        Decision("unescaped", "plain_text", EditPrompt(new), amounts={"results_unescaped": len(new)}) if new else None
    )


def _batch(kit: ContextKit, request: ModelRequest) -> tuple[dict[int, StandIn], str]:
    """What to set aside now, by position, and what stands in the way of more."""
    prompt, turn = request.prompt, request.turn
    if not _hermes.can_call(turn, REHYDRATE):
        return {}, "no_way_back"
    items = items_of(prompt)
    fetched = fetches.fetched_back(items, [prompt.blocks[prompt.positions["result", item.id]] for item in items])
    if fetches.keeps_fetching(fetched):
        return {}, "keeps_fetching_back"
    spent = _spent(request, items, fetched)
    # In shadow nothing is ever set aside, so the same batch would be recorded at every request.
    shadowed = turn.conversation.state(_Told).shadowed if kit.shadow else set()
    spent = {at: stand_in for at, stand_in in spent.items() if prompt.blocks[at].ref not in shadowed}
    free = {at: stand_in for at, stand_in in spent.items() if at > prompt.bound_until}
    batch = spent if len(free) < len(spent) and _is_worth_old_thinking(request, spent) else _paying(request, free)
    shadowed.update(prompt.blocks[at].ref for at in batch)
    return batch, "thinking_bound" if len(free) < len(spent) else ""


def _spent(request: ModelRequest, items: Sequence[Item], fetched: Sequence[Item]) -> dict[int, StandIn]:
    """What could go, by position."""
    prompt, way_back, due = request.prompt, request.turn.how_to_call(REHYDRATE), batches.due_at(request.cache)
    found: dict[int, StandIn | None] = {}
    outlooks = reuse.outlooks(items, prompt.steps, turns_of(prompt))
    for item, outlook, pin in zip(items, outlooks, pins(items, prompt.steps), strict=True):
        is_spent = outlook.superseded or (outlook.idle >= due and item not in fetched)
        # An edit's result only echoes its arguments, which stay while the file is in use.
        is_echo = item.edits and not item.failed
        if pin or not (is_spent or is_echo):
            continue
        result, call = prompt.positions["result", item.id], prompt.positions.get(("call", item.id))
        sent = prompt.blocks[result].text
        if not is_anchor(sent) and not (item.failed and MANUAL in sent):  # one may be added to a failure
            state: State = "applied" if is_echo else "superseded" if outlook.superseded else "set aside"
            found[result] = stand_ins.for_result(item, prompt.blocks[result], state, way_back)
        if is_spent and call is not None and prompt.blocks[call].text == prompt.blocks[call].original:
            found[call] = stand_ins.for_arguments(item, prompt.blocks[call], way_back)
    return {at: stand_in for at, stand_in in found.items() if stand_in}


def _paying(request: ModelRequest, spent: Mapping[int, StandIn]) -> dict[int, StandIn]:
    start = batches.best_start(request.cache, {at: stand_in.saved for at, stand_in in spent.items()})
    return {at: stand_in for at, stand_in in spent.items() if start is not None and at >= start}


def _is_worth_old_thinking(request: ModelRequest, spent: Mapping[int, StandIn]) -> bool:
    prompt, saved = request.prompt, sum(stand_in.saved for stand_in in spent.values())
    if not thinking.between_turns(prompt):
        return False
    start = min(*spent, prompt.positions[prompt.of_kind("thinking")[0].ref])
    is_large = saved / CHARS_PER_TOKEN >= _WORTH_OLD_THINKING * prompt.tokens(prompt.history_start)
    return is_large and batches.net_gain(request.cache, start, saved, saved) > 0


def _set_aside(request: ModelRequest, batch: Mapping[int, StandIn], new: Sequence[Edit]) -> Decision[EditPrompt]:
    prompt, cache, start = request.prompt, request.cache, min(batch)
    dropped = _thinking_lost(prompt, start)
    reason = "saving_beats_miss" if cache.cost_of_change(start) else "cache_not_lost"
    amounts = {"blocks_set_aside": len(batch), "set_aside_chars": sum(stand_in.saved for stand_in in batch.values())}
    edit = EditPrompt([*dropped, *(stand_in.edit for stand_in in batch.values()), *new])
    hides_a_read = any(prompt.blocks[at].tool == "read_file" for at in batch)
    on_applied = partial(_hermes.forget_reads, request.turn) if hides_a_read else None
    return Decision("set_aside", reason, edit, {"thinking_dropped": len(dropped)}, amounts, on_applied=on_applied)


def _restored(kit: ContextKit, request: ModelRequest) -> Decision[EditPrompt] | None:
    """An anchor must not outlast the tool that it names."""
    prompt = request.prompt
    if not kit.edits(request.turn.conversation):
        return None
    anchored = {
        at: block for at, block in enumerate(prompt.blocks) if MARK in block.text and MARK not in block.original
    }
    if not anchored or (min(anchored) < prompt.bound_until and not thinking.between_turns(prompt)):
        return None
    edits = [*_thinking_lost(prompt, min(anchored)), *map(_whole, anchored.values())]
    return Decision("restored", "no_way_back", EditPrompt(edits))


def _whole(block: Block) -> ReplaceResult | ReplaceArguments:
    if block.kind == "call":
        return ReplaceArguments.of(block, {})
    return ReplaceResult.of(block, [Quote("", 0, len(block.original))])


def _thinking_lost(prompt: Prompt, changed_at: int) -> list[DropThinking]:
    return thinking.dropped(prompt) if changed_at < prompt.bound_until else []
