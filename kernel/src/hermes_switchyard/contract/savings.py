"""What the ledger writes in a `usage` receipt, and what those receipts add up to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from .receipt import KERNEL
from .totals import Summary

BILLED = "billed"
"""What the request cost, in units of one uncached input token of its model."""
_SAVED, _UNSENT = "saved.", "unsent."


class Savings(NamedTuple):
    """In US dollars if `in_dollars`, and otherwise in uncached input tokens. A negative saving is a loss."""

    calls: int
    billed: float
    saved: Mapping[str, float]
    """By feature."""
    unsent_tokens: Mapping[str, float]
    """By feature, the input tokens that were not sent, whether or not they would have been cached."""
    in_dollars: bool

    @classmethod
    def of(cls, summary: Summary, price: Callable[[str], float | None]) -> Savings:
        """`price` gives a model's dollars for a million uncached input tokens. It takes all to give dollars."""
        usage = summary.where(feature=KERNEL, event="usage").tallies
        priced = {kind: tally for kind, tally in usage.items() if BILLED in tally.amounts}
        prices = {kind: price(kind.model) for kind in priced}
        in_dollars = bool(prices) and all(prices.values())
        billed = 0.0
        saved: defaultdict[str, float] = defaultdict(float)
        unsent: defaultdict[str, float] = defaultdict(float)
        for kind, tally in priced.items():
            unit = (prices[kind] or 0) / 1e6 if in_dollars else 1
            billed += tally.amounts[BILLED] * unit
            for name, amount in tally.amounts.items():
                if name.startswith(_SAVED):
                    saved[name.removeprefix(_SAVED)] += amount * unit
                elif name.startswith(_UNSENT):
                    unsent[name.removeprefix(_UNSENT)] += amount
        calls = sum(tally.reported[BILLED] for tally in priced.values())
        return cls(calls, billed, dict(saved), dict(unsent), in_dollars)

    @property
    def total(self) -> float:
        return sum(self.saved.values())

    @property
    def plain(self) -> float:
        """What plain Hermes would have been billed."""
        return self.billed + self.total

    def share(self, feature: str | None = None) -> float | None:
        """Of plain Hermes's bill. `None` if no request was priced."""
        saved = self.total if feature is None else self.saved.get(feature, 0)
        return saved / self.plain if self.plain > 0 else None


def amounts(billed: float, saved: Mapping[str, float], unsent: Mapping[str, float]) -> dict[str, float]:
    named = {_SAVED + feature: units for feature, units in saved.items()}
    named |= {_UNSENT + feature: tokens for feature, tokens in unsent.items()}
    return {BILLED: round(billed, 1)} | {name: round(value, 1) for name, value in named.items() if round(value, 1)}
