"""What a route's reported usage has shown of its cache."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import Factory, evolve, frozen

from .parts import FIVE_MINUTES
from .pricing import AUTOMATIC, MARKERS, NO_CACHE, Rules

MEMORY_SECONDS = 30 * 86_400  # endpoints get upgraded
_MISSES_OF_A_REAL_CACHE = 2  # in a row
_LAPSES_TO_BELIEVE = 2  # one can be chance


@frozen
class RouteFacts:
    caches: bool | None = None
    """`None` until reported usage shows it."""
    misses: int = 0
    """How many requests in a row found no cache, though it should have been warm."""
    hit_after: float = 0.0
    """The longest pause that the cache has outlived."""
    lapses: Mapping[str, float] = Factory(dict)
    """When the cache was found gone early, by the length of the pause in whole seconds."""
    used_at: float = 0.0
    refused: Mapping[str, float] = Factory(dict)
    """When each kind of edit was last refused."""

    def rules(self, *, marked: bool, life: float, now: float) -> Rules:
        """`life` is what the provider documents for a cache that needs no markers."""
        if self.caches is False:
            return NO_CACHE
        recent = (int(pause) for pause, at in self.lapses.items() if now - at < MEMORY_SECONDS)
        lapsed = sorted(pause for pause in recent if pause > self.hit_after)[_LAPSES_TO_BELIEVE - 1 :]
        if marked:  # some gateways give five minutes when asked for an hour
            return MARKERS._replace(life=FIVE_MINUTES) if lapsed else MARKERS
        return AUTOMATIC._replace(life=min([max(life, self.hit_after), *lapsed]))

    def after_use(self, now: float, *, cached_anything: bool, should_have: bool) -> RouteFacts:
        used_at = (now // 60 + 1) * 60  # a finer time would rewrite the file for every request
        if cached_anything:
            return evolve(self, caches=True, misses=0, used_at=used_at)
        if not should_have or self.caches is False:
            return evolve(self, used_at=used_at)
        believed = self.caches and self.misses < _MISSES_OF_A_REAL_CACHE
        return evolve(self, caches=bool(believed), misses=self.misses + 1, used_at=used_at)

    def after_pause(self, pause: float, now: float, *, hit: bool) -> RouteFacts:
        if hit:
            return evolve(self, hit_after=max(self.hit_after, pause))
        latest = sorted({**self.lapses, str(int(pause)): now}.items(), key=lambda lapse: lapse[1])
        return evolve(self, lapses=dict(latest[-2 * _LAPSES_TO_BELIEVE :]))
