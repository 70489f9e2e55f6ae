"""What a feature may know of the provider's cache, for one request."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from attrs import field, frozen

from .parts import FIVE_MINUTES
from .pricing import NO_CACHE, Rules
from .view import Prompt

Cause = Literal[
    "first_request",
    "expired",
    "route_changed",
    "tools_changed",
    "system_prompt_changed",
    "effort_changed",
    "history_changed",
    "edited",
    "provider",
]


class Miss(NamedTuple):
    """Tokens that a request paid for in full, though an earlier one had sent them or none had."""

    cause: Cause
    tokens: int
    features: tuple[str, ...] = ()
    """For `edited`, whose edits were new."""


@frozen
class CacheState:
    prompt: Prompt = field(repr=False)
    rules: Rules = NO_CACHE
    held: Sequence[int] = ()
    """Which prefixes of the prompt, as edited so far, the provider should hold: in blocks, shortest first."""
    sent: int = 0
    """How many blocks the conversation's previous request had in the same place."""
    pause: float | None = None
    """Seconds since the conversation's previous request, if it had one."""
    proven: bool = False
    """Reported usage has shown these rules. Until then a route is taken to cache."""
    idle: float = math.inf
    """Seconds, to the minute, since any conversation of the profile used the route."""
    placed: bool = False
    """A feature places the markers, and so finds whatever is held. Hermes's reach only the ends of the request."""

    @property
    def cached(self) -> int:
        """How many of the prompt's blocks the provider holds."""
        return self.held[-1] if self.held else 0

    @property
    def warm(self) -> bool:
        """Some of the conversation's messages are cached."""
        return self.cached > self.prompt.history_start

    @property
    def write_price(self) -> float:
        """Of a token of the history that is not read from the cache."""
        lives = list(self.prompt.markers.values())
        return self.rules.write_price(lives[-1] if lives else FIVE_MINUTES)

    def cost_of_change(self, position: int) -> float:
        """What the request would cost more, in input tokens, if the block at `position` changed and kept its size.

        A cache with markers holds whole prefixes, so it is read only up to the longest one that the change spares.
        """
        if position >= self.cached:
            return 0.0
        if self.rules.cache == "markers":
            found = self.held if self.placed else [marker + 1 for marker in self.prompt.markers]
            position = max((length for length in found if length <= position), default=0)
        return self.prompt.tokens(position, self.cached) * (self.write_price - self.rules.read)
