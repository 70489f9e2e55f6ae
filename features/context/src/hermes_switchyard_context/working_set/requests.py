"""Each request's working set: new results lose their escapes, and spent ones are set aside when that pays."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from attrs import Factory, define

from hermes_switchyard import Decision, ModelRequest
from hermes_switchyard.prompt import EditPrompt, Ref, ReplaceResult

from .. import _hermes
from ..governor.transcript import items_of
from ..settings import REHYDRATE, ContextKit
from . import batches, fetches, thinking
from .candidates import candidates
from .plain_text import unescaped
from .restoring import restored
from .stand_ins import StandIn


@define
class _Recorded:
    """What a conversation's receipts have said already."""

    obstacles: set[str] = Factory(set)
    shadowed: set[Ref] = Factory(set)


def decide(kit: ContextKit, request: ModelRequest) -> Decision[EditPrompt] | None:
    prompt, turn = request.prompt, request.turn
    if not prompt.steps:
        return None
    has_edits = bool(kit.edits(turn.conversation))
    if not kit.settings.context_working_set:
        return restored(prompt) if has_edits else None
    if _hermes.can_call(turn, REHYDRATE):
        batch = _batch(kit, request)
    elif has_edits and (everything := restored(prompt)):
        return everything
    else:
        batch = {}
        _record_once(kit, request, "no_way_back")
    unread = [block for block in prompt.of_kind("result") if block.step == prompt.steps]
    plain = [edit for block in unread if block.text == block.original and (edit := unescaped(block))]
    if batch:
        return _set_aside(request, batch, plain)
    return Decision("unescaped", "plain_text", EditPrompt(plain), {"results": len(plain)}) if plain else None


def _batch(kit: ContextKit, request: ModelRequest) -> dict[int, StandIn]:
    """What to set aside now, by position."""
    prompt, cache, turn = request.prompt, request.cache, request.turn
    items = items_of(prompt)
    fetched = fetches.fetched_back(items, prompt)
    if fetches.keeps_fetching(fetched):
        _record_once(kit, request, "keeps_fetching_back")
        return {}
    found = candidates(prompt, items, fetched, due=batches.due_at(cache), way_back=turn.how_to_call(REHYDRATE))
    # In shadow nothing is ever set aside, so the same batch would be recorded at every request.
    shadowed = turn.conversation.state(_Recorded).shadowed if kit.shadow else set()
    saved = {at: stand_in.saved for at, stand_in in found.items() if prompt.blocks[at].ref not in shadowed}
    free = {at: chars for at, chars in saved.items() if at > prompt.bound_until}
    chosen = batches.paying(cache, free)
    if len(free) < len(saved):
        if thinking.may_go_with(cache, saved):
            chosen = list(saved)
        else:
            _record_once(kit, request, "thinking_bound")
    shadowed.update(prompt.blocks[at].ref for at in chosen)
    return {at: found[at] for at in chosen}


def _set_aside(
    request: ModelRequest, batch: dict[int, StandIn], plain: Sequence[ReplaceResult]
) -> Decision[EditPrompt]:
    prompt, start = request.prompt, min(batch)
    dropped = thinking.lost_by_change(prompt, start)
    reason = "saving_beats_miss" if request.cache.cost_of_change(start) else "cache_not_lost"
    amounts = {"blocks_set_aside": len(batch), "set_aside_chars": sum(stand_in.saved for stand_in in batch.values())}
    edit = EditPrompt([*dropped, *(stand_in.edit for stand_in in batch.values()), *plain])
    hides_a_read = any(prompt.blocks[at].tool == "read_file" for at in batch)
    on_applied = partial(_hermes.forget_reads, request.turn) if hides_a_read else None
    return Decision("set_aside", reason, edit, {"thinking_dropped": len(dropped)}, amounts, on_applied=on_applied)


def _record_once(kit: ContextKit, request: ModelRequest, obstacle: str) -> None:
    recorded = request.turn.conversation.state(_Recorded).obstacles
    if obstacle not in recorded:
        recorded.add(obstacle)
        kit.record(Decision("kept", obstacle), request.turn, event="before_request")
