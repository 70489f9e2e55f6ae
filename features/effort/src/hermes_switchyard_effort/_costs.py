"""Whether a change of level pays, given that it misses the provider's prompt cache. Costs are in input tokens."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from ._verdict import Need

CACHE_SECONDS = 300
SHORT_CONVERSATION = 2_000  # tokens, not counting the system prompt and tools
MISS_PREMIUM = 1.15  # a missed token is written at 1.25 where it would have been read at 0.1
OUTPUT_PRICE = 5

# Estimates. Thinking is taken to scale with the budget that Hermes gives each level.
_THINKING_AT_HIGH = {"low": 500, "medium": 2_500}
_SCALE = {"minimal": 0.125, "low": 0.25, "medium": 0.5, "high": 1, "xhigh": 2, "max": 3, "ultra": 3}
_RETURN_CHANCE = 0.5  # that the cap is needed again while the cache is warm


@frozen
class Stake:
    """What a change of level puts at risk. The default is nothing."""

    tokens: int = 0
    warm_at: str | None = None
    """The level that the cache was written at; `None` if it has gone cold."""


def cheapest(levels: Sequence[str], cap: str, need: Need, stake: Stake) -> str:
    """Of the cap and the lower `levels` that would do, the one expected to cost least."""
    miss = stake.tokens * MISS_PREMIUM

    def expected_cost(level: str) -> float:
        thinking = _THINKING_AT_HIGH[need] * _SCALE[level] * OUTPUT_PRICE
        switch = miss if stake.warm_at not in (None, level) else 0
        way_back = miss * _RETURN_CHANCE if level != cap else 0
        return thinking + switch + way_back

    return min([cap, *levels], key=expected_cost)


def thinking_saved(thought: float, sent: str, cap: str) -> float:
    """How many more tokens a request that thought for `thought` at `sent` would have used at the cap."""
    return thought * (_SCALE[cap] / _SCALE[sent] - 1)
