"""How long each marker should live. An hour costs more to write, and saves a rewrite after a break."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import define

from hermes_switchyard.prompt import FIVE_MINUTES, ONE_HOUR, CacheState

from .pace import Pace

_MARGIN = 1.25  # the hour must be expected to win by this much
_FEWEST_GAPS = 1.5
_RISKED_OF_THE_BILL = 0.005
_RISKED_OF_SAVINGS = 0.5


@define
class Allowance:
    """What a conversation may still stake on the hour, in input tokens. It cannot end up dearer for its bets."""

    tokens: float = 0.0

    def earn(self, cache: CacheState) -> None:
        """A sliver of the request's cost, and a share of what briefs and earlier bets save in it."""
        prompt, plain, rules = cache.prompt, cache.prompt.plain, cache.rules
        shortened = plain.tokens(0, plain.history_start) - prompt.tokens(0, prompt.history_start)
        saved = max(shortened, 0) * (rules.read if cache.cached else rules.write)
        if (cache.pause or 0) >= FIVE_MINUTES:
            saved += prompt.tokens(0, cache.cached) * (rules.write - rules.read)
        cost = prompt.tokens(0, cache.cached) * rules.read + prompt.tokens(cache.cached) * rules.write
        self.tokens += cost * _RISKED_OF_THE_BILL + saved * _RISKED_OF_SAVINGS

    def spend(self, tokens: float) -> bool:
        affordable = tokens <= self.tokens
        self.tokens -= tokens * affordable
        return affordable


def lives(
    cache: CacheState, markers: Sequence[int], pace: Pace, allowance: Allowance, *, scheduled: bool
) -> dict[int, int]:
    """By position. Only what is written pays for the hour, so a request that adds little gets it cheaply.

    A `scheduled` run is sure to be followed by another, so the hour for its heads is no bet.
    """
    prompt, rules = cache.prompt, cache.rules
    premium, saving = rules.long_write - rules.write, rules.write - rules.read
    allowance.earn(cache)
    stake = prompt.tokens(cache.cached) * premium
    expected = pace.chance_of_break * prompt.tokens(prompt.history_start) * saving
    if expected > stake * _MARGIN and allowance.spend(stake):
        return dict.fromkeys(markers, ONE_HOUR)
    heads_pay = pace.gaps * saving > max(pace.cold_starts, 1) * premium * _MARGIN and pace.gaps > _FEWEST_GAPS
    head_stake = 0 if scheduled else prompt.tokens(cache.cached, prompt.history_start) * premium
    head_life = ONE_HOUR if heads_pay and allowance.spend(head_stake) else FIVE_MINUTES
    return {position: head_life if position < prompt.history_start else FIVE_MINUTES for position in markers}
