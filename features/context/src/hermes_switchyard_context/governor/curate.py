"""`jev_context_curate`: the governor's verdict on items that the caller supplies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import attrs

from hermes_switchyard import Decision, Excerpt, ToolCall, ToolError

from ..evidence import StoreError, evidence_id
from ..settings import REHYDRATE, ContextKit
from . import device, hosted
from .anchors import PREFIX_CHARS, anchor, is_anchor, keep_originals, key_of
from .leases import Leases
from .policy import Action, Estimate, Item, choose
from .subjects import Subject
from .transcript import first, has_failed

_PRESERVED_TAIL = 4
_SPEAKERS = ("user", "assistant", "system")


def curate(kit: ContextKit, call: ToolCall) -> Decision[Mapping[str, Any]]:
    given, goal = call.args["items"], call.args["goal"]
    if len({entry["id"] for entry in given}) < len(given):
        raise ToolError("invalid_request", "items must have distinct ids")
    leases = call.turn.conversation.state(Leases)
    tail = len(given) - call.args.get("preserve_tail", _PRESERVED_TAIL)
    items = [_item(entry, at, leases, in_tail=at >= tail) for at, entry in enumerate(given)]
    estimator = device.ESTIMATORS[kit.settings.context_ranking]
    local = list(zip(items, estimator(items, goal), strict=True))
    estimates, reply = hosted.refine(kit, call.turn, Excerpt(goal, hosted.PREVIEW_CHARS), local)

    decisions, curated, removed = [], [], []
    for entry, item, estimate in zip(given, items, estimates, strict=True):
        decision, content = _verdict(kit, item, estimate, call)
        decisions.append(decision)
        if content is not None:
            curated.append({**entry, "content": content})
        if content != item.content:
            removed.append(item)
    try:
        keep_originals(kit, removed)
    except StoreError as error:
        raise ToolError(error.reason, "the originals could not be stored, so nothing was curated") from error

    stats = {
        "actions": Counter(decision["action"] for decision in decisions),
        "chars_before": sum(len(item.content) for item in items),
        "chars_after": sum(len(entry["content"]) for entry in curated),
    }
    result = {"decisions": decisions, "curated_items": curated, "stats": stats}
    return Decision("curated", f"by_{kit.settings.context_ranking}", result, stats, reply=reply)


def _item(entry: Mapping[str, Any], position: int, leases: Leases, *, in_tail: bool) -> Item:
    content, kind, recoverable = entry["content"], entry.get("kind", "").lower(), entry.get("recoverable", False)
    lease = entry.get("metadata", {}).get("lease")
    failed = "error" in kind or "fail" in kind or has_failed(content)
    if leased := lease == "until_verification_pass" or (failed and not recoverable):
        leases.grant_once(evidence_id(content))
    pins = {
        "already_anchored": is_anchor(content),
        "protected_text": kind.startswith(_SPEAKERS),
        "pinned_by_caller": entry.get("pinned") or lease == "task_lifetime",
        "leased_failure": leased and leases.holds(evidence_id(content)),
        "protected_tail": in_tail,
    }
    return Item(
        entry["id"],
        content,
        failed=failed,
        recoverable=recoverable,
        pin=first(pins),
        subject=Subject("log"),
        step=position,
    )


def _verdict(kit: ContextKit, item: Item, estimate: Estimate, call: ToolCall) -> tuple[dict[str, Any], str | None]:
    """The item's entry in `decisions`, and the content that is left of it."""
    (action, reason), options = choose(item, estimate), call.args
    content = None if action is Action.DROP else item.content
    if action is Action.ANCHOR:
        quoted = int(options.get("anchor_chars") or options.get("stub_chars", PREFIX_CHARS))
        content = anchor(item, kit.redact, call.turn.how_to_call(REHYDRATE), quoted)
        if len(content) >= len(item.content):
            action, reason, content = Action.KEEP, "shorter_than_anchor", item.content
    decision: dict[str, Any] = {"id": item.id, "action": action, "reason": reason}
    if not item.pin:
        decision |= {aspect: round(value, 2) for aspect, value in attrs.asdict(estimate).items()}
    if options.get("mode") == "shadow":
        return decision | {"action": Action.KEEP, "proposed_action": action}, item.content
    return decision | ({"evidence_id": key_of(item)} if content != item.content else {}), content
