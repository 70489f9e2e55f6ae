"""When setting things aside pays: a change to the history loses the provider's cache from there on."""

from __future__ import annotations

from collections.abc import Mapping

from hermes_switchyard.prompt import CHARS_PER_TOKEN, CacheState

HORIZON = 8
"""The calls in which a batch must repay its miss. Most conversations last longer, but waiting makes a larger batch."""
SMALLEST_CHARS = 1_000
_EARLY = 0.7


def due_at(cache: CacheState) -> float:
    """The share of its life after which an item may go. With a cache, it then waits about the rest for a batch."""
    return 1.0 if cache.rules.cache == "none" else _EARLY


def paying(cache: CacheState, saved: Mapping[int, int]) -> list[int]:
    """The positions to act on, given the characters that each would save. After the first, the rest are free."""
    latest_first = sorted(saved, reverse=True)
    count, best, total, cached = 0, 0.0, 0, 0
    for taken, position in enumerate(latest_first, 1):
        total += saved[position]
        cached += saved[position] if position < cache.cached else 0
        if total >= SMALLEST_CHARS and (gain := net_gain(cache, position, total, cached)) > best:
            count, best = taken, gain
    return latest_first[:count]


def net_gain(cache: CacheState, position: int, saved: int, cached: int) -> float:
    """In input tokens, from saving these characters at `position` and after it, of which some are cached."""
    read = cache.rules.read
    miss = cache.cost_of_change(position) - cached / CHARS_PER_TOKEN * (cache.write_price - read)
    return saved / CHARS_PER_TOKEN * read * HORIZON - max(miss, 0)
