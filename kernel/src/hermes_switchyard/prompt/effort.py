"""Where each route's requests hold the reasoning level."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..storage import dig
from .edits import EditRequest

LADDER = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")

Path = tuple[str, ...]

_BUDGET: Path = ("thinking", "budget_tokens")
_BUDGETS = {"low": 4_000, "medium": 8_000, "high": 16_000, "xhigh": 32_000}  # as Hermes sets them
_VERBOSITY: Path = ("verbosity",)
_PATHS: tuple[Path, ...] = (
    ("reasoning_effort",),
    ("reasoning", "effort"),
    ("output_config", "effort"),
    ("extra_body", "reasoning", "effort"),
    ("extra_body", "thinking_config", "thinkingLevel"),
    ("extra_body", "extra_body", "google", "thinking_config", "thinking_level"),
    _VERBOSITY,
    _BUDGET,
)


class Effort(NamedTuple):
    level: str = ""
    """`none` if reasoning is switched off, and empty if the request does not say."""
    paths: tuple[Path, ...] = ()
    budgeted: tuple[str, ...] | None = None
    """Where the level is a budget of tokens, the levels that fit this request."""

    def set_to(self, level: str) -> EditRequest:
        return EditRequest({path: _BUDGETS[level] if path == _BUDGET else level for path in self.paths})


def read(body: Mapping[str, Any], model: str) -> Effort:
    found = {path: level for path in _PATHS if (level := _level(path, dig(body, path)))}
    if "claude" not in model.lower():  # for other models `verbosity` is the length of the reply
        found.pop(_VERBOSITY, None)
    if dig(body, ("extra_body", "reasoning", "enabled")) is False or dig(body, ("thinking", "type")) == "disabled":
        return Effort("none")
    if not found:
        return Effort()
    budgeted = None
    if _BUDGET in found:
        own, room = body["thinking"]["budget_tokens"], body.get("max_tokens") or 0
        budgeted = tuple(level for level, budget in _BUDGETS.items() if budget < own or budget < room)
    return Effort(min(found.values(), key=LADDER.index), tuple(found), budgeted)


def _level(path: Path, value: object) -> str | None:
    if path == _BUDGET and isinstance(value, int):
        return next((level for level, budget in reversed(_BUDGETS.items()) if budget <= value), "minimal")
    return value if isinstance(value, str) and value in LADDER else None
