"""Learning from the provider's answers: its refusals, its cache, and what each level saved or cost."""

from __future__ import annotations

import time
from typing import Any

from attrs import evolve

from hermes_switchyard import Decision, Kit, ModelRequest, ModelResponse, Turn

from .costs import MISS_PREMIUM, revised_thinking, thinking_saved
from .dial import rank
from .routes import Routes
from .state import ConversationState, TurnState

_THINKING_SHARE = 0.5  # of output, where a provider does not count reasoning apart


def remember_refusal(kit: Kit[Any], request: ModelRequest) -> None:
    state, routes = request.turn.state(TurnState), kit.shared(Routes)
    facts, now = routes.about(request.route), time.time()
    raised = rank(state.sent) > rank(state.cap)
    routes.learn(request.route, evolve(facts, refused_raise_at=now) if raised else evolve(facts, refused_lower_at=now))
    state.sent = state.cap


def account(kit: Kit[Any], response: ModelResponse) -> Decision[None] | None:
    state, usage, routes = response.turn.state(TurnState), response.usage, kit.shared(Routes)
    if not state.cap:
        return None
    cache = response.turn.conversation.state(ConversationState).cache
    facts, missed = cache.observe(response, state.sent, state.cap, routes.about(response.route))
    next_minute = (time.time() // 60 + 1) * 60  # a finer time would rewrite the file for every request
    routes.learn(response.route, evolve(facts, used_at=next_minute))
    thought = usage.get("reasoning_tokens") or usage.get("output_tokens", 0) * _THINKING_SHARE
    state.thought += thought + thinking_saved(thought, state.sent, state.cap)
    if not usage or (state.sent == state.cap and not missed):
        return None
    amounts = {
        "saved_output_tokens": round(thinking_saved(thought, state.sent, state.cap)),
        "saved_input_tokens": -round(missed * MISS_PREMIUM),
        "cache_missed_tokens": missed,
    }
    detail = {"cap": state.cap, "sent": state.sent, "cache_read_tokens": usage.get("cache_read_tokens", 0)}
    return Decision("estimated", "reported_usage", detail=detail, amounts=amounts)


def learn_thinking(kit: Kit[Any], turn: Turn) -> None:
    state, route = turn.state(TurnState), turn.conversation.state(ConversationState).route
    if route and state.cap and state.thought and state.verdict.need != "keep":
        routes = kit.shared(Routes)
        facts = routes.about(route)
        thinking = revised_thinking(facts.thinking, state.thought, state.verdict.need, state.cap)
        routes.learn(route, evolve(facts, thinking=thinking))
