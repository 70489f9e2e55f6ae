"""Following a conversation's prompt cache: what the next request will find, and why the last one missed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import define

from ..contract.clock import now
from ..prompt import FIVE_MINUTES, CacheState, Charge, Miss, Prompt, Route, Rules
from ..prompt.cache_state import Cause
from .lasting import Kept
from .routes import Routes

_SMALLEST_CACHED_PROMPT = 4_096  # the highest minimum that a provider publishes
_ROUNDING_TOKENS = 512  # providers cache in blocks
_HIT_SHARE = 0.9  # our count by characters is rough


class _Answered(NamedTuple):
    route: Route
    prefixes: Sequence[int]
    effort: str
    tokens: float
    """By the provider's count. 0 for a request that is only assumed, and so proves nothing."""
    at: float
    life: float


@define
class CacheWatch:
    _last: _Answered | None = None

    @property
    def last_at(self) -> float:
        """When the conversation's latest request was answered, or 0."""
        return self._last.at if self._last else 0.0

    def catch_up(self, routes: Routes, prompt: Prompt, kept: Kept) -> None:
        """If another process made the conversation's last request, take what it sent to be cached."""
        if not prompt.steps or (self._last and self._last.at >= kept.used_at):
            return
        rules = routes.rules(prompt)
        # Of a conversation that we have never seen, assume the dearer case: that it is warm.
        since, life = (kept.used_at, kept.life) if kept.used_at else (now(), _life(prompt, rules))
        blocks = sum(block.step < prompt.steps for block in prompt.blocks)
        routes.cache(prompt.route).assume(prompt, blocks, life, since)
        self._last = _Answered(prompt.route, prompt.prefixes[:blocks], prompt.effort.level, 0, since, life)

    def state(self, routes: Routes, prompt: Prompt, *, placed: bool) -> CacheState:
        rules, facts, last = routes.rules(prompt), routes.about(prompt.route), self._last
        return CacheState(
            prompt,
            rules,
            held=routes.cache(prompt.route).held(prompt, rules, now()),
            sent=self._shared(prompt),
            pause=now() - last.at if last else None,
            proven=facts.caches is not None,
            idle=now() - facts.used_at,
            placed=placed,
        )

    def answered(
        self, routes: Routes, prompt: Prompt, usage: Mapping[str, int], editors: Sequence[str], kept: Kept
    ) -> Miss | None:
        """Learn from the usage that the provider reported. `editors` made new edits to the request."""
        charge, rules, at = Charge.reported(usage), routes.rules(prompt), now()
        miss = None
        if charge.tokens:
            miss = self._miss(prompt, rules, charge, editors)
            self._learn(routes, prompt, charge)
            rules = routes.rules(prompt)
        routes.cache(prompt.route).send(prompt, rules, at)
        self._last = _Answered(
            prompt.route, prompt.prefixes, prompt.effort.level, charge.tokens, at, _life(prompt, rules)
        )
        kept.used_at, kept.life = at, self._last.life
        return miss

    def _shared(self, prompt: Prompt) -> int:
        """How many blocks the prompt starts with that the last request started with too."""
        if self._last is None or self._last.route != prompt.route:
            return 0
        own, theirs = prompt.prefixes, self._last.prefixes
        return bisect_left(range(min(len(own), len(theirs))), True, key=lambda at: own[at] != theirs[at])

    def _miss(self, prompt: Prompt, rules: Rules, charge: Charge, editors: Sequence[str]) -> Miss | None:
        last = self._last
        scale = charge.tokens / (prompt.tokens() or 1)
        reusable = prompt.tokens(0, len(last.prefixes) if last else prompt.history_start) * scale
        reusable = min(last.tokens, charge.tokens) if last and last.tokens else reusable
        if rules.cache == "none" or charge.read >= reusable * _HIT_SHARE - _ROUNDING_TOKENS:
            return None
        cause = self._cause(prompt, editors)
        return Miss(cause, round(reusable - charge.read), tuple(editors) if cause == "edited" else ())

    def _cause(self, prompt: Prompt, editors: Sequence[str]) -> Cause:
        last, shared = self._last, self._shared(prompt)
        if last is None:
            return "first_request"
        if last.route != prompt.route:
            return "route_changed"
        if now() - last.at > last.life:
            return "expired"
        if shared == len(last.prefixes):
            return "provider"
        if last.effort != prompt.effort.level:
            return "effort_changed"
        if shared < prompt.history_start:
            return "tools_changed" if prompt.blocks[shared].kind == "tools" else "system_prompt_changed"
        return "edited" if editors else "history_changed"

    def _learn(self, routes: Routes, prompt: Prompt, charge: Charge) -> None:
        last, at = self._last, now()
        pause = at - last.at if last else 0.0
        shared = prompt.tokens(0, self._shared(prompt)) / (prompt.tokens() or 1) * charge.tokens
        comparable = bool(last and last.tokens) and shared >= _SMALLEST_CACHED_PROMPT
        cached_anything, should_have = bool(charge.read or charge.written), comparable and pause < FIVE_MINUTES
        routes.learn(
            prompt.route, lambda facts: facts.after_use(at, cached_anything=cached_anything, should_have=should_have)
        )
        if not (last and comparable and pause > FIVE_MINUTES and self._shared(prompt) == len(last.prefixes)):
            return
        # Other conversations keep the tools and the system prompt warm, so only the messages tell.
        fixed = prompt.tokens(0, prompt.history_start) / prompt.tokens() * charge.tokens
        hit = charge.read > (fixed + shared) / 2
        if shared - fixed > 2 * _ROUNDING_TOKENS and (hit or pause < last.life):
            routes.learn(prompt.route, lambda facts: facts.after_pause(pause, at, hit=hit))


def _life(prompt: Prompt, rules: Rules) -> float:
    """How long the end of the request stays cached."""
    return min([rules.life, *list(prompt.markers.values())[-1:]])
