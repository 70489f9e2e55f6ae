"""Whether a change of level pays, given that it misses the provider's prompt cache. Costs are in input tokens."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve, frozen

from hermes_switchyard.prompt import MARKERS

from .verdict import Need

# Estimates, kept modest: an overstated saving would excuse a real miss.
_THINKING_AT_HIGH = {"low": 300, "medium": 1_500}
_SCALE = {"minimal": 0.2, "low": 0.4, "medium": 0.65, "high": 1, "xhigh": 1.5, "max": 2, "ultra": 2}
_RETURN_CHANCE = 0.6  # that the cap is needed again while the cache is warm
_RETURN_CHANCE_IF_LAST = 0.3  # the same, when only a write or a failure in this turn can call for it


@frozen
class Stake:
    """What a change of level puts at risk. The default is nothing."""

    tokens: int = 0
    warm_at: str | None = None
    """The level that the cache was written at; `None` if it has gone cold."""
    last_turn: bool = False
    thinking: float = 1.0
    """How long the model thinks, as a multiple of what is typical."""
    miss_price: float = MARKERS.write - MARKERS.read
    output_price: float = MARKERS.output
    growth: float = 1.0
    """How many times as many tokens the way back will miss."""


def cheapest(levels: Sequence[str], cap: str, need: Need, stake: Stake) -> str:
    """Of the cap and the lower `levels` that would do, the one expected to cost least."""
    miss = stake.tokens * stake.miss_price
    return_chance = _RETURN_CHANCE_IF_LAST if stake.last_turn else _RETURN_CHANCE

    def expected_cost(level: str) -> float:
        thinking = _typical_thinking(need, level) * stake.thinking * stake.output_price
        switch = miss if stake.warm_at not in (None, level) else 0
        way_back = miss * stake.growth * return_chance if level != cap else 0
        return thinking + switch + way_back

    return min([cap, *levels], key=expected_cost)


def midway(stake: Stake, thought: float, cap: str) -> Stake:
    """A turn that is under way is expected to think and to read as much again as it has."""
    return evolve(stake, thinking=thought / _typical_thinking("medium", cap), growth=2) if stake.tokens else stake


def revised_thinking(multiple: float, thought: float, need: Need, sent: str) -> float:
    """`Stake.thinking`, moved a little towards what an easy turn has just used. One long turn counts for little."""
    observed = min(thought / _typical_thinking(need, sent), 5 * multiple)
    return round(max(0.9 * multiple + 0.1 * observed, 0.1), 2)


def _typical_thinking(need: Need, level: str) -> float:
    return _THINKING_AT_HIGH[need] * _SCALE[level]


def thinking_saved(thought: float, sent: str, cap: str) -> float:
    """How many more tokens a request that thought for `thought` at `sent` would have used at the cap."""
    return thought * (_SCALE[cap] / _SCALE[sent] - 1)
