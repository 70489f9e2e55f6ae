"""Hermes's own tools. People ask for them in words that their definitions lack, so a model was fitted to requests."""

from __future__ import annotations

import math
from functools import cache

from .request import Request
from .weights import fitted

# No message shows that one of these will be needed. The browser's other tools come with `browser_navigate`.
_UNFORESEEN = frozenset(
    {"browser_back", "browser_click", "browser_console", "browser_get_images", "browser_press", "browser_scroll"}
    | {"browser_snapshot", "browser_type", "browser_vision", "clarify", "patch", "read_file", "search_files"}
    | {"skill_view", "skills_list", "terminal", "tool_call", "tool_describe", "tool_search", "write_file"}
)


@cache
def names() -> frozenset[str]:
    return _UNFORESEEN.union(*fitted()["needs"])


def chances(request: Request) -> dict[tuple[str, ...], float]:
    """Of each need, given as the tools that serve it. What is left of 1 is the chance that there is none."""
    head = fitted()["known_by_words" if request.vector is None else "known_by_meaning"]
    scores = list(head["bias"])
    scale = 1 / math.sqrt(len(request.traits) or 1)
    for trait in request.traits:
        for need, weight in head["traits"].get(trait, ()):
            scores[need] += weight * scale
    if request.vector is not None:
        scores = [score + float(request.vector @ row) for score, row in zip(scores, head["vector"], strict=True)]
    odds = [math.exp(score - max(scores)) for score in scores]
    return {tuple(need): own / sum(odds) for need, own in zip(fitted()["needs"], odds, strict=True) if need}
