"""Which reasoning levels a request could go out at, and how its route is told."""

from __future__ import annotations

import re

from attrs import frozen

from hermes_switchyard import Route
from hermes_switchyard.prompt import LADDER, Prompt

from . import _hermes

# The levels that really differ: DeepSeek and Kimi K3 run `medium` as `high`. The first match wins.
# No model is sent `minimal` or `none`: many refuse them, and they cost tool use its care.
_DISTINCT = (
    (r"gemini.*pro|grok-3-mini", ("low", "high")),
    (r"deepseek|\bk3\b", ("low", "high", "max")),
    (r"gemini|grok|kimi|gpt-oss|\bo[134]\b", ("low", "medium", "high")),
    (r"glm-5[.p-]2", ("high", "max")),
    (r"gpt-5[\d.]*-pro", ("high",)),
    (r"claude|glm-5", ("low", "medium", "high", "max")),
    (r"", ("low", "medium", "high", "xhigh")),
)
# The models whose providers document a change of level inside the history, which keeps the cache.
_TAKES_MARKERS = {
    "anthropic_messages": r"claude-(?:opus-5|(?:fable|mythos)-5[.-][1-9](?!\d)|sonnet-5[.-]5)",
    "codex_responses": r"gpt-6",
}


@frozen
class Dial:
    cap: str
    """The user's level."""
    levels: tuple[str, ...]
    """What else may be sent, lowest first."""
    marks: bool = False
    """The level is changed by a marker in the history."""

    @property
    def below(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if rank(level) < rank(self.cap))

    @property
    def above(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if rank(level) > rank(self.cap))


def rank(level: str) -> int:
    return LADDER.index(level)


def find_dial(prompt: Prompt) -> Dial | str:
    """The request's dial, or the reason code for having none."""
    route, effort = prompt.route, prompt.effort
    if prompt.wire is None:
        return "unsupported_route"
    if effort.level in ("", "none"):
        return "reasoning_disabled" if effort.level else "no_host_effort"
    if effort.budgeted is not None:
        return Dial(effort.level, effort.budgeted)
    takes_markers = re.search(_TAKES_MARKERS.get(route.api_mode, "(?!)"), route.model, re.IGNORECASE)
    return Dial(effort.level, distinct_levels(route), marks=bool(takes_markers and prompt.blocks))


def distinct_levels(route: Route) -> tuple[str, ...]:
    levels = next(levels for pattern, levels in _DISTINCT if re.search(pattern, route.model, re.IGNORECASE))
    accepted = _hermes.levels(route) or levels
    return tuple(level for level in levels if level in accepted)
