"""A model of a provider's prompt cache: what it holds, and so what a request would be charged."""

from __future__ import annotations

from collections.abc import Iterable

from .parts import FIVE_MINUTES
from .pricing import Charge, Rules
from .view import Prompt

LOOKBACK = 20
"""How many blocks before a marker a provider looks for an entry."""
_FEWEST_TO_SWEEP = 4_096


class ProviderCache:
    """For one route. It holds hashes, which mean nothing to another process."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[float, float]] = {}
        """When each cached prefix was last used, and its life."""
        self._sweep_at = _FEWEST_TO_SWEEP

    def cached(self, prompt: Prompt, rules: Rules, now: float) -> int:
        """How many of the prompt's blocks would be read from the cache."""
        return self._cached(prompt.prefixes, prompt, rules, now)

    def held(self, prompt: Prompt, rules: Rules, now: float) -> list[int]:
        """How many blocks each live entry has, of those that the prompt starts with, shortest first."""
        entries = list(map(self._entries.get, prompt.prefixes))
        live = {entry for entry in set(entries) if entry and _is_live(entry, rules, now)}  # most are the same
        return [blocks for blocks, entry in enumerate(entries, start=1) if entry in live]

    def send(self, prompt: Prompt, rules: Rules, now: float) -> Charge:
        """What the request is charged. Its reads renew entries, and its writes add them."""
        hashes = prompt.prefixes
        cached = self._cached(hashes, prompt, rules, now)
        if rules.cache != "markers":
            if rules.cache == "automatic":
                self._keep(hashes, rules.life, now)
            return Charge(read=prompt.tokens(0, cached), uncached=prompt.tokens(cached))
        if cached:
            self._keep([hashes[cached - 1]], self._entries[hashes[cached - 1]][1], now)
        long_end = end = cached
        for position, life in prompt.markers.items():
            held = self._entries.get(hashes[position])
            if position >= cached:
                self._keep([hashes[position]], min(life, rules.life), now)
                end = position + 1
                long_end = end if life > FIVE_MINUTES else long_end
            else:  # inside what was read: nothing is written, so it gets no longer life than it had
                self._keep([hashes[position]], held[1] if held else FIVE_MINUTES, now)
        tokens = prompt.tokens
        return Charge(tokens(0, cached), tokens(cached, long_end), tokens(long_end, end), tokens(end))

    def assume(self, prompt: Prompt, blocks: int, life: float, since: float) -> None:
        """Take the prompt's first blocks to have been cached at `since`, as by another process."""
        self._keep(prompt.prefixes[:blocks], life, since)

    def _cached(self, hashes: list[int], prompt: Prompt, rules: Rules, now: float) -> int:
        candidates: Iterable[int] = range(len(hashes) - 1, -1, -1) if rules.cache == "automatic" else ()
        if rules.cache == "markers":
            near = {position for marker in prompt.markers for position in range(max(marker - LOOKBACK, 0), marker + 1)}
            candidates = sorted(near, reverse=True)
        for position in candidates:
            if (entry := self._entries.get(hashes[position])) and _is_live(entry, rules, now):
                return position + 1
        return 0

    def _keep(self, hashes: list[int], life: float, now: float) -> None:
        self._entries.update(dict.fromkeys(hashes, (now, life)))
        if len(self._entries) > self._sweep_at:
            self._entries = {key: entry for key, entry in list(self._entries.items()) if sum(entry) > now}
            self._sweep_at = max(2 * len(self._entries), _FEWEST_TO_SWEEP)


def _is_live(entry: tuple[float, float], rules: Rules, now: float) -> bool:
    used_at, life = entry
    return now - used_at < min(life, rules.life)
