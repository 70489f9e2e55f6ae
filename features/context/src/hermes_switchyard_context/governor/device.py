"""Estimates made on the device, from the order of the items, what they repeat, and their likeness to the goal."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import PurePath

from hermes_switchyard import tool_kind
from hermes_switchyard.text.ranking import BM25

from .policy import Estimate, Item

_RANKED_CHARS = 12_000
_NOTE_CHARS = 600
_RECENCY_WEIGHT = 0.4
_STANDING_ORDERS = ("skill_view", "todo", "todo_list")  # the agent is still acting on their wording


def by_recency(items: Sequence[Item], goal: str) -> list[Estimate]:
    return [Estimate(_RECENCY_WEIGHT * (position + 1) / len(items)) for position in range(len(items))]


def on_device(items: Sequence[Item], goal: str) -> list[Estimate]:
    """`items` are oldest first."""
    scores = BM25(f"{_call(item)} {item.content[:_RANKED_CHARS]}" for item in items).scores(goal)
    best = max(scores, default=0.0) or 1.0
    estimates = []
    for item, later, score, recent in zip(items, _successors(items), scores, by_recency(items, goal), strict=True):
        if later is not None:
            # What worked and then broke is the evidence of a regression.
            broke = later.failed and not item.failed and tool_kind(item.tool) == "exec"
            sure = later.content == item.content or (item.recoverable and not later.failed)
            estimates.append(Estimate(0.0 if sure else recent.needed_again / 2, 0.0, 1.0 if sure else 0.6, 0.8 * broke))
            continue
        named = bool(name := PurePath(_path(item)).name) and name in goal
        relevance = 1.0 if named else 0.6 * (score / best) ** 2
        exact = 0.9 if item.tool in _STANDING_ORDERS else 0.5 * named
        estimates.append(Estimate(recent.needed_again + (1 - _RECENCY_WEIGHT) * relevance, exact))
    return estimates


ESTIMATORS = {"estimates": on_device, "recency": by_recency}


def _successors(items: Sequence[Item]) -> list[Item | None]:
    """For each item, the latest one that repeats its content or its call, or writes its file anew."""
    latest: dict[tuple[str, str], Item] = {}
    found = []
    for item in reversed(items):
        keys = [("content", item.content), *([("call", _call(item))] if item.args else [])]
        rewritten = latest.get(("written", _path(item))) if item.tool == "read_file" else None
        found.append(next((latest[key] for key in keys if key in latest), rewritten))
        # Hermes answers a repeated read with a note that points back to the first, which must then stay.
        is_note = item.recoverable and len(item.content) < _NOTE_CHARS
        for key in keys[:1] if is_note else keys:
            latest.setdefault(key, item)
        if item.tool == "write_file" and not item.failed:
            latest["written", _path(item)] = item
    return found[::-1]


def _call(item: Item) -> str:
    return f"{item.tool} {json.dumps(item.args, sort_keys=True, ensure_ascii=False)[:_RANKED_CHARS]}"


def _path(item: Item) -> str:
    return str(item.args.get("path") or "")
