"""How long each marker should live. An hour costs more to write, and saves a rewrite after a break."""

from __future__ import annotations

from collections.abc import Sequence

from hermes_switchyard.prompt import FIVE_MINUTES, ONE_HOUR, Prompt, Rules

from .pace import Pace

_MARGIN = 1.25  # the hour must be expected to win by this much


def lives(prompt: Prompt, markers: Sequence[int], cached: int, rules: Rules, pace: Pace) -> dict[int, int]:
    """By position. Only what is written pays for the hour, so a request that adds little gets it cheaply."""
    premium, saving = (rules.long_write - rules.write) * _MARGIN, rules.write - rules.read
    history = prompt.tokens(prompt.history_start)
    if pace.chance_of_break * history * saving > prompt.tokens(cached) * premium:
        return dict.fromkeys(markers, ONE_HOUR)
    head_life = ONE_HOUR if pace.gaps * saving > max(pace.cold_starts, 1) * premium * 2 else FIVE_MINUTES
    return {position: head_life if position < prompt.history_start else FIVE_MINUTES for position in markers}
