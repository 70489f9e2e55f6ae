"""One compaction: anchor the tool results least worth keeping, or leave the job to Hermes's compressor.

Only the content of tool results changes. No message is added, removed or moved, so no call loses its result.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence

import attrs

from hermes_switchyard import Decision, JevError, Turn, text_of
from hermes_switchyard.prompt import Prompt, Route

from .._hermes import can_call
from ..evidence import StoreError, store_of
from ..settings import REHYDRATE, ContextKit
from . import device, hosted
from .anchors import PREFIX_CHARS, anchor, keep_originals
from .leases import Leases
from .policy import MAX_ITEMS, Action, Estimate, Item, choose
from .transcript import Message, goal_of, items_of, pins, user_texts

_SIGNED_THINKING = ("reasoning_details", "anthropic_content_blocks", "codex_reasoning_items")
_ANCHOR_CHARS = 350
_SMALLEST = 2 * _ANCHOR_CHARS
_AIM = 0.5  # of the threshold: each compaction costs a cache miss, so free plenty
_ENOUGH = 0.8
_HEADROOM = 1.5  # shortlist more than is needed, in case Jev wants some kept


def compact(
    kit: ContextKit, turn: Turn, messages: Sequence[Message], *, fullness: float, focus: str = "", model: str = ""
) -> Decision[list[Message]]:
    """`fullness` is the prompt's size over the compaction threshold. With no effect, Hermes's compressor runs."""
    prompt = Prompt.read({"messages": messages}, Route(model=model))
    if prompt.binds_thinking and any(message.get(field) for message in messages for field in _SIGNED_THINKING):
        return Decision("delegated", "thinking_bound")
    if not can_call(turn, REHYDRATE):
        return Decision("delegated", "no_way_back")
    size = sum(map(_size, messages))
    limit = size / max(fullness, 1)
    items = _tool_results(prompt, turn.conversation.state(Leases))
    estimator = device.ESTIMATORS[kit.settings.context_ranking]
    local = dict(zip(items, estimator(list(items.values()), goal_of(messages, focus)), strict=True))
    wanted, needed = size - limit * _AIM, size - limit * _ENOUGH
    shortlist = _shortlist(items, local, wanted * _HEADROOM)
    if _saving([items[at] for at in shortlist]) < max(needed, 1):
        return Decision("delegated", "too_little_to_anchor")

    # Hermes may compact before it announces a turn, so the requests are read from the messages.
    requests = [attrs.evolve(turn, message=text) for text in user_texts(messages)]
    if requests and all(map(kit.hosting, requests)):  # a marking on any of them covers the results that followed
        goal = kit.request_excerpt(requests[-1], hosted.PREVIEW_CHARS)
        try:
            refined, reply = hosted.refine(kit, turn, goal, [(items[at], local[at]) for at in shortlist])
        except JevError as error:
            return Decision("delegated", error.reason)
    else:
        refined, reply = [local[at] for at in shortlist], None

    chosen = set_aside(items, dict(zip(shortlist, refined, strict=True)), wanted)
    if _saving([items[at] for at in chosen]) < needed:
        return Decision("delegated", "too_little_to_anchor", reply=reply)
    return attrs.evolve(_anchored(kit, turn, messages, items, chosen), reply=reply)


def set_aside(items: Mapping[int, Item], estimates: Mapping[int, Estimate], wanted: float) -> dict[int, Action]:
    """What is least likely to be needed, until `wanted` characters are free. What is superseded always goes."""
    chosen: dict[int, Action] = {}
    for at in sorted(estimates, key=lambda at: estimates[at].needed_again):
        action, _ = choose(items[at], estimates[at])
        if action is Action.DROP or (action is Action.ANCHOR and wanted > 0):
            chosen[at] = action
            wanted -= _saving([items[at]])
    return chosen


def _tool_results(prompt: Prompt, leases: Leases) -> dict[int, Item]:
    """By their message's position. Room is short, so a failure also counts as settled by any later verification."""
    items, results = items_of(prompt), {}
    for item, pin in zip(items, pins(items, prompt.steps), strict=True):
        result = prompt.blocks[prompt.positions["result", item.id]]
        released = pin == "leased_failure" and not leases.holds(result.call_id)
        results[result.message] = attrs.evolve(item, pin="" if released else pin)
    return results


def _shortlist(items: Mapping[int, Item], estimates: Mapping[int, Estimate], wanted: float) -> list[int]:
    """The least needed results that would free `wanted`. If they are too many, the largest of them."""
    movable = [at for at, item in items.items() if not item.pin and len(item.content) >= _SMALLEST]
    shortlist = []
    for at in sorted(movable, key=lambda at: estimates[at].needed_again):
        if wanted > 0:
            shortlist.append(at)
            wanted -= _saving([items[at]])
    return sorted(sorted(shortlist, key=lambda at: -len(items[at].content))[:MAX_ITEMS])


def _anchored(
    kit: ContextKit, turn: Turn, messages: Sequence[Message], items: Mapping[int, Item], chosen: Mapping[int, Action]
) -> Decision[list[Message]]:
    if not kit.shadow:
        try:
            store_of(kit).hold(messages)
            keep_originals(kit, [items[at] for at in chosen])
        except StoreError as error:
            return Decision("delegated", error.reason)
    compacted, saved = list(messages), 0
    for at, action in chosen.items():  # a dropped result still answers its call, with a bare anchor
        content = anchor(
            items[at], kit.redact, turn.how_to_call(REHYDRATE), 0 if action is Action.DROP else PREFIX_CHARS
        )
        compacted[at] = {**messages[at], "content": content}
        saved += len(items[at].content) - len(content)
    detail = {"actions": Counter(chosen.values()), "pins": Counter(item.pin for item in items.values() if item.pin)}
    amounts = {"results_anchored": len(chosen), "anchored_chars": saved}
    return Decision("compacted", f"by_{kit.settings.context_ranking}", compacted, detail, amounts)


def _saving(items: Sequence[Item]) -> int:
    return sum(len(item.content) - _ANCHOR_CHARS for item in items)


def _size(message: Message) -> int:
    content = message.get("api_content") or message.get("content")
    return len(text_of(content)) + len(json.dumps(message.get("tool_calls") or "", default=str))
