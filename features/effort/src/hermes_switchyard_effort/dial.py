"""Where a request holds its reasoning effort, and which values its route accepts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from attrs import frozen

from hermes_switchyard import EditRequest, Route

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
# The first match wins. No model is sent `minimal` or `none`: many refuse them, and they cost tool use its care.
_ACCEPTED = (
    (r"gemini.*pro|grok-3-mini", ("low", "high")),
    (r"gemini|grok|kimi|gpt-oss|\bo[134]\b", ("low", "medium", "high")),
    (r"glm-5[.p-]2", ("high", "max")),
    (r"gpt-5[\d.]*-pro", ("high",)),
    (r"claude|deepseek", ("low", "medium", "high", "max")),
    (r"", ("low", "medium", "high", "xhigh")),
)
_API_MODES = ("", "chat_completions", "codex_responses", "anthropic_messages")


@frozen
class Dial:
    cap: str
    """The user's level."""
    levels: tuple[str, ...]
    """What else may be sent, lowest first."""
    paths: tuple[Path, ...] = ()

    @property
    def below(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if rank(level) < rank(self.cap))

    @property
    def above(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if rank(level) > rank(self.cap))

    def turned_to(self, level: str) -> EditRequest | None:
        if level == self.cap:
            return None
        return EditRequest({path: _BUDGETS[level] if path == _BUDGET else level for path in self.paths})


def rank(level: str) -> int:
    return LADDER.index(level)


def find_dial(body: Mapping[str, Any], route: Route) -> Dial | str:
    """The request's dial, or the reason code for having none."""
    if route.api_mode not in _API_MODES:
        return "unsupported_route"
    model = (route.model or str(body.get("model", ""))).lower()
    found = {path: level for path in _PATHS if (level := _level(path, _at(body, path)))}
    if "claude" not in model:  # for other models `verbosity` is the length of the reply
        found.pop(_VERBOSITY, None)
    switched_off = _at(body, ("extra_body", "reasoning", "enabled")) is False
    if switched_off or "none" in found.values() or _at(body, ("thinking", "type")) == "disabled":
        return "reasoning_disabled"
    if not found:
        return "no_host_effort"
    cap, levels = min(found.values(), key=rank), accepted_levels(model)
    if _BUDGET in found:
        room = body.get("max_tokens") or 0  # a budget must stay under it
        levels = tuple(level for level, budget in _BUDGETS.items() if rank(level) < rank(cap) or budget < room)
    return Dial(cap, levels, tuple(found))


def accepted_levels(model: str) -> tuple[str, ...]:
    return next(levels for pattern, levels in _ACCEPTED if re.search(pattern, model, re.IGNORECASE))


def _level(path: Path, value: object) -> str | None:
    if path == _BUDGET and isinstance(value, int):
        return next((level for level, budget in reversed(_BUDGETS.items()) if budget <= value), "minimal")
    return value if isinstance(value, str) and value in LADDER else None


def _at(value: object, path: Path) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
