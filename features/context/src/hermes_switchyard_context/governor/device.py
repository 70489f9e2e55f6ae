"""Estimates made on the device, from each item's outlook and its likeness to the goal."""

from __future__ import annotations

from collections.abc import Sequence

from hermes_switchyard import tool_kind
from hermes_switchyard.text.ranking import BM25

from .policy import Estimate, Item
from .reuse import Outlook, outlooks

_RANKED_CHARS = 12_000
_RECENCY_WEIGHT = 0.4


def by_recency(items: Sequence[Item], goal: str) -> list[Estimate]:
    return [Estimate(_RECENCY_WEIGHT * (position + 1) / len(items)) for position in range(len(items))]


def on_device(items: Sequence[Item], goal: str) -> list[Estimate]:
    """`items` are oldest first."""
    if not items:
        return []
    scores = BM25(f"{item.call[:_RANKED_CHARS]} {item.content[:_RANKED_CHARS]}" for item in items).scores(goal)
    best = max(scores) or 1.0
    judged = outlooks(items, items[-1].step, items[-1].turn)
    return [
        _estimate(item, outlook, score / best, goal) for item, outlook, score in zip(items, judged, scores, strict=True)
    ]


ESTIMATORS = {"estimates": on_device, "recency": by_recency}


def _estimate(item: Item, outlook: Outlook, likeness: float, goal: str) -> Estimate:
    fresh = _RECENCY_WEIGHT / (1 + outlook.idle)
    if outlook.superseded:
        return Estimate(0.0, superseded=1.0)
    if outlook.repeat:
        # What worked and then broke is the evidence of a regression.
        broke = outlook.repeat.failed and not item.failed and tool_kind(item.tool) == "exec"
        return Estimate(fresh / 2, superseded=0.6, conflict=0.8 * broke)
    named = any(name in goal for name in item.file_names)
    relevance = 1.0 if named else 0.6 * likeness**2
    return Estimate(fresh + (1 - _RECENCY_WEIGHT) * relevance, exact_required=0.5 * named)
