"""What a route charges, in units of one uncached input token."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from .parts import FIVE_MINUTES, ONE_HOUR


class Prices(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None


class Rules(NamedTuple):
    cache: Literal["markers", "automatic", "none"]
    read: float
    write: float
    long_write: float
    """Up to a marker that lives an hour."""
    life: float
    """Seconds from an entry's last use. With markers, the longest that one is honoured."""
    output: float = 5.0

    def write_price(self, life: float) -> float:
        return self.long_write if life > FIVE_MINUTES else self.write

    def at(self, prices: Prices) -> Rules:
        """These rules, in the proportions of a model's own prices."""
        if not prices.input:
            return self
        read = self.read if prices.cache_read is None or self.cache == "none" else prices.cache_read / prices.input
        return self._replace(read=read, output=prices.output / prices.input)


MARKERS = Rules("markers", 0.1, 1.25, 2.0, ONE_HOUR)
AUTOMATIC = Rules("automatic", 0.1, 1.0, 1.0, ONE_HOUR)
NO_CACHE = Rules("none", 1.0, 1.0, 1.0, 0)


class Charge(NamedTuple):
    """A request's input tokens, in the order that they stand in it."""

    read: float = 0.0
    written_long: float = 0.0
    written: float = 0.0
    uncached: float = 0.0

    @classmethod
    def reported(cls, usage: Mapping[str, int]) -> Charge:
        """From Hermes's counts, which do not say how long a write lives."""
        return cls(
            usage.get("cache_read_tokens", 0), 0, usage.get("cache_write_tokens", 0), usage.get("input_tokens", 0)
        )

    @property
    def tokens(self) -> float:
        return sum(self)

    def cost(self, rules: Rules) -> float:
        return (
            self.read * rules.read + self.written_long * rules.long_write + self.written * rules.write + self.uncached
        )
