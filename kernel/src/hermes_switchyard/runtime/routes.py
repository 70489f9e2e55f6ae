"""What a profile has learned of each route. Kept on disk, since `hermes chat -q` starts a process for each turn."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import attrs

from ..contract.clock import now
from ..prompt import ONE_HOUR, Prompt, ProviderCache, Route, Rules
from ..prompt.route_facts import RouteFacts
from ..storage import JsonFile, StorageError
from .prices import PriceList

_MAX_ROUTES = 64
_HALF_HOUR_CACHE = re.compile(r"gpt-(?:5[.-][6-9]|[6-9])")  # as OpenAI documents from GPT-5.6


class Routes:
    def __init__(self, folder: Path, prices: PriceList) -> None:
        self._prices = prices
        self._file = JsonFile(folder / "routes.json", version=1, durable=False)
        self._lock = threading.Lock()
        self._facts: dict[str, RouteFacts] | None = None
        self._caches: dict[str, ProviderCache] = {}

    def about(self, route: Route) -> RouteFacts:
        if self._facts is None:
            self._facts = self._read()
        return self._facts.get(route.key, RouteFacts())

    def cache(self, route: Route) -> ProviderCache:
        """What this process has left in the route's cache."""
        return self._caches.get(route.key) or self._caches.setdefault(route.key, ProviderCache())

    def rules(self, prompt: Prompt) -> Rules:
        route = prompt.route
        life = ONE_HOUR / 2 if _HALF_HOUR_CACHE.search(route.model) else ONE_HOUR
        rules = self.about(route).rules(marked=bool(prompt.plain.markers), life=life, now=now())
        prices = self._prices.of(route.model, route.provider, wait=False)
        return rules.at(prices) if prices else rules

    def learn(self, route: Route, change: Callable[[RouteFacts], RouteFacts]) -> None:
        """Apply a change, beside whatever other processes have learned."""
        with self._lock:
            if change(self.about(route)) == self.about(route):
                return
            facts = (self._facts or {}) | self._read()
            facts[route.key] = change(facts.get(route.key, RouteFacts()))
            self._facts = dict(sorted(facts.items(), key=lambda item: item[1].used_at)[-_MAX_ROUTES:])
            with suppress(StorageError):
                self._file.write({"routes": {key: attrs.asdict(known) for key, known in self._facts.items()}})

    def _read(self) -> dict[str, RouteFacts]:
        """A missing or damaged file only means learning again."""
        with suppress(AttributeError, TypeError):
            return {key: RouteFacts(**facts) for key, facts in self._file.read().get("routes", {}).items()}
        return {}
