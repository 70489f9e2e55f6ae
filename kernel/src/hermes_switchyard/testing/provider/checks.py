"""What providers refuse: bad cache markers and malformed histories."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from .parts import Part, RefusedError

MOST_MARKERS = 4


def check_markers(parts: Sequence[Part]) -> None:
    marked = [part for part in parts if part.life]
    if len(marked) > MOST_MARKERS:
        raise RefusedError(f"At most {MOST_MARKERS} blocks may have cache_control. Found {len(marked)}.")
    for part in marked:
        if part.kind == "thinking":
            raise RefusedError(f"{part.path}: cache_control cannot be set on a thinking block")
        if not part.text and part.kind != "result":
            raise RefusedError(f"{part.path}: cache_control cannot be set on an empty text block")
    for earlier, later in pairwise(marked):
        if later.life > earlier.life:
            raise RefusedError(f"{later.path}: a ttl='1h' cache_control block must not come after a ttl='5m' one")


def check_history(parts: Sequence[Part]) -> None:
    _check_unique(parts, "tool", "tool names")
    _check_unique(parts, "call", "tool call ids")
    _check_pairs(parts)
    messages = [part for part in parts if part.kind not in ("tool", "system", "effort")]
    if not messages or messages[0].kind not in ("user", "image"):
        raise RefusedError("The conversation must start with a user message")
    if messages[-1].kind not in ("user", "image", "result"):
        raise RefusedError("The conversation must end with a user message or a tool result")


def _check_unique(parts: Sequence[Part], kind: str, what: str) -> None:
    seen: set[str] = set()
    for part in parts:
        if part.kind == kind:
            if part.name in seen:
                raise RefusedError(f"{part.path}: {what} must be unique, and {part.name} is repeated")
            seen.add(part.name)


def _check_pairs(parts: Sequence[Part]) -> None:
    """The results of a reply's calls come straight after it, before anything else."""
    waiting: dict[str, Part] = {}
    answering = False
    for part in parts:
        if part.kind == "result":
            if not waiting.pop(part.name, None):
                raise RefusedError(f"{part.path}: the result {part.name} answers no call of the message before it")
            answering = bool(waiting)
        elif waiting and (answering or part.kind not in ("call", "assistant", "thinking")):
            break
        elif part.kind == "call":
            waiting[part.name] = part
    for call in waiting.values():
        raise RefusedError(f"{call.path}: the call {call.name} has no result straight after it")
