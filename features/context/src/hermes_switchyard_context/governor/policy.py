"""From estimates to actions. Nothing here asks a model or touches the store."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from attrs import Factory, frozen

MAX_ITEMS = 48


class Action(StrEnum):
    KEEP = "KEEP_EXACT"
    PIN = "PIN"
    ANCHOR = "ANCHOR"
    DROP = "DROP"


@frozen
class Item:
    """A piece of context, usually one tool result."""

    id: str
    content: str
    tool: str = ""
    args: Mapping[str, Any] = Factory(dict)
    failed: bool = False
    recoverable: bool = False
    """Doing the same again would give it back."""
    pin: str = ""
    """Why it must stay as it is, if it must: a reason code."""


@frozen
class Estimate:
    """Probabilities."""

    needed_again: float
    exact_required: float = 0.0
    superseded: float = 0.0
    conflict: float = 0.0


def choose(item: Item, estimate: Estimate) -> tuple[Action, str]:
    """The action and its reason code."""
    if item.pin:
        return Action.PIN, item.pin
    if estimate.conflict >= 0.7:
        return Action.PIN, "conflict"
    unwanted = max(estimate.needed_again, estimate.exact_required) <= 0.2
    if item.recoverable and unwanted and estimate.superseded >= 0.75:
        return Action.DROP, "superseded"
    if estimate.needed_again <= 0.55 and estimate.exact_required <= 0.45:
        return Action.ANCHOR, "unlikely_needed"
    return Action.KEEP, "likely_needed"
