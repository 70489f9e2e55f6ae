"""What the model has had to fetch back."""

from __future__ import annotations

from collections.abc import Sequence

from hermes_switchyard.prompt import Block, Prompt

from ..governor.anchors import is_anchor
from ..governor.policy import Item
from ..settings import REHYDRATE

_TOO_MANY = 3
_WITHIN_CALLS = 30


def fetched_back(items: Sequence[Item], prompt: Prompt) -> list[Item]:
    """Rehydrations, and reads that gave again what had been set aside."""
    fetched = []
    aside: set[str] = set()
    for item in items:
        if item.tool == REHYDRATE or (item.recoverable and item.content in aside):
            fetched.append(item)
        if _is_out_of_view(prompt.blocks[prompt.positions["result", item.id]]):
            aside.add(item.content)
    return fetched


def keeps_fetching(fetched: Sequence[Item]) -> bool:
    spans = zip(fetched, fetched[_TOO_MANY - 1 :], strict=False)
    return any(last.step - first.step <= _WITHIN_CALLS for first, last in spans)


def _is_out_of_view(result: Block) -> bool:
    """Set aside, with nothing later in its place."""
    return is_anchor(result.text) and "set aside" in result.text.partition("]")[0]
