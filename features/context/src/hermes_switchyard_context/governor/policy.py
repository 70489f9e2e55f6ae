"""From estimates to actions. Nothing here asks a model or touches the store."""

from __future__ import annotations

import json
from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

from attrs import Factory, frozen

from .subjects import Subject

MAX_ITEMS = 48


class Action(StrEnum):
    KEEP = "KEEP_EXACT"
    PIN = "PIN"
    ANCHOR = "ANCHOR"
    DROP = "DROP"


@frozen(eq=False, slots=False)
class Item:
    """A piece of context, usually one tool call with its result."""

    id: str
    content: str
    tool: str = ""
    args: Mapping[str, Any] = Factory(dict)
    failed: bool = False
    recoverable: bool = False
    """Doing the same again would give it back."""
    pin: str = ""
    """Why it must stay as it is, if it must: a reason code."""
    subject: Subject = Factory(Subject)
    step: int = 0
    """How many model calls had been made when it joined the conversation."""
    turn: int = 0
    """How many messages the user had sent by then."""

    @cached_property
    def call(self) -> str:
        return f"{self.tool} {json.dumps(self.args, sort_keys=True, ensure_ascii=False)}"

    @cached_property
    def edits(self) -> bool:
        return self.subject.kind in ("write", "patch")

    @cached_property
    def file(self) -> str:
        """The one file that a file tool read or changed."""
        paths = self.subject.paths
        return paths[0] if len(paths) == 1 and (self.edits or self.subject.kind == "read") else ""

    @cached_property
    def file_names(self) -> tuple[str, ...]:
        """Without their folders, since one call's path is relative and another's is not."""
        return tuple(name for path in self.subject.paths if (name := PureWindowsPath(path).name))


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
