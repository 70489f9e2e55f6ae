"""Following one conversation's prompt cache through the usage that its provider reports."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import define, frozen

from hermes_switchyard import Route

from ._costs import CACHE_SECONDS, SHORT_CONVERSATION, Stake
from ._routes import Facts

_CHARS_PER_TOKEN = 4
_SMALLEST_CACHED_PROMPT = 4_096  # the highest minimum that a provider publishes
_PREFIX_MARGIN = 1.25  # tokenizers differ, and a prefix taken too small would make every conversation long


@frozen
class _Exchange:
    route: Route
    level: str
    cap: str
    prompt: int
    at: float

    @property
    def warm(self) -> bool:
        return time.time() - self.at < CACHE_SECONDS


@frozen
class Observation:
    caches: bool | None
    """What this response shows about the route, if anything."""
    missed: int
    """Tokens that would have been read from the cache had the level stayed the same."""


@define
class PromptCache:
    prefix: int = 0
    """Tokens of system prompt and tools, which stay fixed within a conversation."""
    last: _Exchange | None = None
    _unexplained_misses: int = 0

    def measure_prefix(self, body: Mapping[str, Any]) -> None:
        if not self.prefix:
            system = [message for message in (body.get("messages") or ())[:1] if _is_system(message)]
            fixed = (system, body.get("system"), body.get("instructions"), body.get("tools"))
            self.prefix = len(str(fixed)) // _CHARS_PER_TOKEN

    def stake(self, route: Route, facts: Facts, cap: str, history: Sequence[Mapping[str, Any]]) -> Stake:
        if facts.caches is False:
            return Stake()
        if self.last and self.last.route == route:
            prompt, warm_at = self.last.prompt, self.last.level if self.last.warm else None
        else:  # resumed from another process, which may have used the route a moment ago
            prompt, warm_at = 0, cap if history and time.time() - facts.used_at < CACHE_SECONDS else None
        prompt = prompt or self.prefix + _tokens(history)
        short = prompt - self.prefix * _PREFIX_MARGIN <= SHORT_CONVERSATION
        return Stake() if short or not (warm_at or facts.caches) else Stake(prompt, warm_at)

    def observe(
        self, route: Route, level: str, cap: str, usage: Mapping[str, int], *, known_to_cache: bool
    ) -> Observation:
        read, written = usage.get("cache_read_tokens", 0), usage.get("cache_write_tokens", 0)
        prompt = usage.get("input_tokens", 0) + read + written
        last, self.last = self.last, _Exchange(route, level, cap, prompt, time.time())
        reusable = min(last.prompt, prompt) if last and last.warm and last.route == route else 0
        switched = last is not None and last.level != level
        caches = True if read or written else None
        if caches:
            self._unexplained_misses = 0
        elif reusable >= _SMALLEST_CACHED_PROMPT and not switched:
            self._unexplained_misses += 1
            if self._unexplained_misses >= (3 if known_to_cache else 1):  # real caches miss now and then
                caches = False
        ours = switched and last is not None and last.cap == cap  # and not the user's own `/reasoning`
        return Observation(caches, max(0, reusable - read) if ours and (caches or known_to_cache) else 0)


def _is_system(message: object) -> bool:
    return isinstance(message, Mapping) and message.get("role") in ("system", "developer")


def _tokens(history: Sequence[Mapping[str, Any]]) -> int:
    parts = (message.get("api_content") or message.get("content") for message in history)
    calls = (message.get("tool_calls") for message in history)
    return sum(len(str(part)) for part in (*parts, *calls) if part) // _CHARS_PER_TOKEN
