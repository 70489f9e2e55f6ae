"""What has been learned about each route: whether it caches prompts, and whether it refused a change."""

from __future__ import annotations

import hashlib
import json
import threading
import time
from contextlib import suppress
from typing import Any

import attrs

from hermes_switchyard import Kit, Route

_VERSION = 1
_MAX_ROUTES = 64
_REFUSAL_SECONDS = 30 * 86_400  # endpoints get upgraded


@attrs.frozen
class Facts:
    caches: bool | None = None
    """`None` until reported usage shows it."""
    used_at: float = attrs.field(default=0.0, converter=float)
    refused_lower_at: float = attrs.field(default=0.0, converter=float)
    refused_raise_at: float = attrs.field(default=0.0, converter=float)

    @property
    def refuses_lower(self) -> bool:
        return time.time() < self.refused_lower_at + _REFUSAL_SECONDS

    @property
    def refuses_raise(self) -> bool:
        return time.time() < self.refused_raise_at + _REFUSAL_SECONDS


class Routes:
    """Kept on disk, since `hermes chat -q` and cron start a process for each turn."""

    def __init__(self, kit: Kit[Any]) -> None:
        self._kit = kit
        self._lock = threading.Lock()
        self._facts = self._read()

    def about(self, route: Route) -> Facts:
        return self._facts.get(_key(route), Facts())

    def learn(self, route: Route, **facts: Any) -> None:
        with self._lock:
            if attrs.evolve(self.about(route), **facts) == self.about(route):
                return
            self._facts = self._facts | self._read()  # other processes learn too
            self._facts[_key(route)] = attrs.evolve(self.about(route), **facts)
            self._facts = dict(sorted(self._facts.items(), key=lambda item: item[1].used_at)[-_MAX_ROUTES:])
            self._write()

    def _read(self) -> dict[str, Facts]:
        """A missing or damaged file only means learning again."""
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            stored = json.loads((self._kit.data_dir / "routes.json").read_bytes())
            if stored["version"] == _VERSION:
                return {key: Facts(**facts) for key, facts in stored["routes"].items()}
        return {}

    def _write(self) -> None:
        routes = {key: attrs.asdict(facts) for key, facts in self._facts.items()}
        with suppress(OSError):
            draft = self._kit.data_dir / f"routes.{threading.get_native_id()}.tmp"
            draft.write_text(json.dumps({"version": _VERSION, "routes": routes}), encoding="utf-8")
            draft.replace(draft.with_name("routes.json"))


def _key(route: Route) -> str:
    """Hashed, because a base URL can hold a password."""
    return hashlib.sha256(repr(attrs.astuple(route)).encode()).hexdigest()[:16]
