"""What has been learned about each route: what a change of level loses, how long it thinks, and what it refused."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import Any

import attrs

from hermes_switchyard import Kit, Route, now
from hermes_switchyard.storage import JsonFile, StorageError

_MAX_ROUTES = 64
_MEMORY_SECONDS = 30 * 86_400  # endpoints get upgraded


@attrs.frozen
class Facts:
    caches: bool | None = None
    """What the kernel last knew of it, for judging a turn before its request is seen."""
    prefix_losses: int = attrs.field(default=0, converter=int)
    """How many changes of level in a row missed even the system prompt and tools."""
    is_slow: bool = False
    """A server of the user's own has taken seconds over a request."""
    thinking: float = attrs.field(default=1.0, converter=float)
    used_at: float = attrs.field(default=0.0, converter=float)
    refused_lower_at: float = attrs.field(default=0.0, converter=float)
    refused_raise_at: float = attrs.field(default=0.0, converter=float)
    refused_marker_at: float = attrs.field(default=0.0, converter=float)

    @property
    def loses_prefix(self) -> bool:
        return self.prefix_losses >= 2  # once can be chance

    @property
    def refuses_lower(self) -> bool:
        return now() < self.refused_lower_at + _MEMORY_SECONDS

    @property
    def refuses_raise(self) -> bool:
        return now() < self.refused_raise_at + _MEMORY_SECONDS

    @property
    def refuses_markers(self) -> bool:
        return now() < self.refused_marker_at + _MEMORY_SECONDS


class Routes:
    """Kept on disk, since `hermes chat -q` and cron start a process for each turn."""

    def __init__(self, kit: Kit[Any]) -> None:
        self._kit = kit
        self._lock = threading.Lock()
        self._facts = self._read()

    def about(self, route: Route) -> Facts:
        return self._facts.get(route.key, Facts())

    def learn(self, route: Route, facts: Facts) -> None:
        """Keep the fields of `facts` that are news, beside whatever other processes have learned."""
        with self._lock:
            known = attrs.asdict(self.about(route))
            news = {name: value for name, value in attrs.asdict(facts).items() if value != known[name]}
            if not news:
                return
            self._facts = self._facts | self._read()
            self._facts[route.key] = attrs.evolve(self.about(route), **news)
            self._facts = dict(sorted(self._facts.items(), key=lambda item: item[1].used_at)[-_MAX_ROUTES:])
            self._write()

    def _read(self) -> dict[str, Facts]:
        """A missing or damaged file only means learning again."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            return {key: Facts(**facts) for key, facts in self._file().read().get("routes", {}).items()}
        return {}

    def _write(self) -> None:
        with suppress(OSError, StorageError):
            self._file().write({"routes": {key: attrs.asdict(facts) for key, facts in self._facts.items()}})

    def _file(self) -> JsonFile:
        return JsonFile(self._kit.data_dir / "routes.json", version=1, durable=False)
