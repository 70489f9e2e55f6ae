"""Following one conversation's prompt cache through the usage that its provider reports."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import define, evolve, frozen

from hermes_switchyard import ModelResponse, Route, Turn

from .costs import Stake
from .judge import is_pleasantry
from .routes import Facts

_CACHE_SECONDS = 300
_SHORT_CONVERSATION = 1_000  # tokens, not counting the system prompt and tools
_SMALLEST_CACHED_PROMPT = 4_096  # the highest minimum that a provider publishes
_CHARS_PER_TOKEN = 4
_TOKENIZER_SPREAD = 1.7  # how far a count by characters may be from the provider's
_MISSES_OF_A_REAL_CACHE = 2  # in a row


@frozen
class _Exchange:
    route: Route
    level: str
    cap: str
    prompt: int
    at: float

    @property
    def warm(self) -> bool:
        return time.time() - self.at < _CACHE_SECONDS


@define
class PromptCache:
    _prefix: int = 0
    """Tokens of system prompt and tools, which stay fixed within a conversation."""
    _measured: int = 0
    _last: _Exchange | None = None
    _unexplained_misses: int = 0

    def measure_prefix(self, body: Mapping[str, Any]) -> None:
        if not self._prefix:
            system = [message for message in (body.get("messages") or ())[:1] if _is_system(message)]
            fixed = (system, body.get("system"), body.get("instructions"), body.get("tools"))
            self._prefix = len(str(fixed)) // _CHARS_PER_TOKEN
            self._measured = len(str(body)) // _CHARS_PER_TOKEN

    def stake(self, turn: Turn, route: Route, facts: Facts, cap: str) -> Stake:
        if self._last and self._last.route == route:
            prompt, warm_at = self._last.prompt, self._last.level if self._last.warm else None
        else:  # new, or resumed from another process: either way a recent request may have left a cache
            prompt, warm_at = 0, cap if time.time() - facts.used_at < _CACHE_SECONDS else None
        # OpenAI says that each level has its own cache; other routes have to show it.
        # Until it reports one, a greeting is let off, which risks one miss of the prefix.
        let_off = not facts.caches and is_pleasantry(turn.request)
        loses_prefix = facts.loses_prefix or (route.provider.startswith("openai") and not let_off)
        # A route that has shown nothing yet is feared only while its cache would be warm.
        if facts.caches is False or not (facts.caches or warm_at or loses_prefix):
            return Stake()
        messages = max(prompt - self._prefix, 0) if prompt else _tokens(turn.history)
        if messages <= _SHORT_CONVERSATION and not loses_prefix:
            return Stake()
        last_turn = turn.platform in ("cron", "subagent", "cli") and not (turn.attended or turn.history)
        return Stake(messages + self._prefix * loses_prefix, warm_at, last_turn, facts.thinking)

    def observe(self, response: ModelResponse, level: str, cap: str, facts: Facts) -> tuple[Facts, int]:
        """What is now known of the route, and how many cached tokens our change of level missed."""
        read, written = response.usage.get("cache_read_tokens", 0), response.usage.get("cache_write_tokens", 0)
        prompt = response.usage.get("input_tokens", 0) + read + written
        last, self._last = self._last, _Exchange(response.route, level, cap, prompt, time.time())
        self._calibrate(prompt)
        if read or written:
            facts, self._unexplained_misses = evolve(facts, caches=True), 0
        if not (last and last.warm and (last.route, last.cap) == (response.route, cap)):
            return facts, 0
        reusable = min(last.prompt, prompt)
        if last.level != level and facts.caches:
            lost = read < self._prefix / 2
            return evolve(facts, prefix_losses=facts.prefix_losses + 1 if lost else 0), max(reusable - read, 0)
        if last.level == level and not (read or written) and reusable >= _SMALLEST_CACHED_PROMPT:
            self._unexplained_misses += 1
            if not facts.caches or self._unexplained_misses > _MISSES_OF_A_REAL_CACHE:
                facts = evolve(facts, caches=False)
        return facts, 0

    def _calibrate(self, prompt: int) -> None:
        """Scale the prefix by the provider's own count of the request that it was measured in."""
        ratio, self._measured = prompt / self._measured if self._measured else 0, 0
        if 1 / _TOKENIZER_SPREAD < ratio < _TOKENIZER_SPREAD:
            self._prefix = round(self._prefix * ratio)


def _is_system(message: object) -> bool:
    return isinstance(message, Mapping) and message.get("role") in ("system", "developer")


def _tokens(history: Sequence[Mapping[str, Any]]) -> int:
    parts = (message.get("api_content") or message.get("content") for message in history)
    calls = (message.get("tool_calls") for message in history)
    return sum(len(str(part)) for part in (*parts, *calls) if part) // _CHARS_PER_TOKEN
