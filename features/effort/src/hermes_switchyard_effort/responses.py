"""Learning from the provider's answers: its refusals, its cache, and what each level saved or cost."""

from __future__ import annotations

from typing import Any

from attrs import evolve

from hermes_switchyard import Decision, EditPrompt, Kit, ModelRequest, ModelResponse, Turn, now
from hermes_switchyard.prompt import MarkEffort, Prompt

from .costs import revised_thinking, thinking_saved
from .dial import rank
from .routes import Routes
from .state import ConversationState, TurnState

_DAY = 86_400
_SELF_HOSTED = ("custom", "lmstudio")  # to Hermes, Ollama, vLLM and llama.cpp are `custom`
_SLOW_SECONDS = 5
_THINKING_SHARE = 0.5  # of output, where a provider does not count reasoning apart


def remember_refusal(kit: Kit[Any], request: ModelRequest, edit: object) -> None:
    state, routes = request.turn.state(TurnState), kit.shared(Routes)
    facts = routes.about(request.route)
    if isinstance(edit, EditPrompt) and isinstance(edit.edits[0], MarkEffort):
        facts = evolve(facts, refused_marker_at=now())
    elif rank(state.sent) > rank(state.cap):
        facts = evolve(facts, refused_raise_at=now())
    else:
        facts = evolve(facts, refused_lower_at=now())
    routes.learn(request.route, facts)


def account(kit: Kit[Any], response: ModelResponse) -> Decision[None] | None:
    state, usage, prompt = response.turn.state(TurnState), response.usage, response.turn.sent
    if not (state.cap and prompt):
        return None
    marks = prompt.of_kind("effort")
    sent = marks[-1].text if marks else prompt.effort.level  # whatever became of our edit
    missed = _learn_cache(kit, response, prompt, sent)
    thought = usage.get("reasoning_tokens") or usage.get("output_tokens", 0) * _THINKING_SHARE
    saved = thinking_saved(thought, sent, state.cap)
    state.progress.thought += thought + saved
    if not usage or (sent == state.cap and not missed):
        return None
    detail = {"cap": state.cap, "sent": sent, "cache_read_tokens": usage.get("cache_read_tokens", 0)}
    amounts = {"saved_output_tokens": round(saved), "cache_missed_tokens": missed}
    return Decision("estimated", "reported_usage", detail=detail, amounts=amounts)


def _learn_cache(kit: Kit[Any], response: ModelResponse, prompt: Prompt, sent: str) -> int:
    """How many cached tokens our change of level missed."""
    cap, conversation = prompt.plain.effort.level, response.turn.conversation.state(ConversationState)
    (last_cap, _), conversation.answered = conversation.answered, (cap, sent)
    routes, miss, read = kit.shared(Routes), response.miss, response.usage.get("cache_read_tokens", 0)
    facts = evolve(routes.about(response.route), used_at=now() // _DAY * _DAY)
    if read or response.rules.cache == "none":
        facts = evolve(facts, caches=bool(read))
    if response.route.provider.startswith(_SELF_HOSTED):
        facts = evolve(facts, is_slow=facts.is_slow or now() - conversation.staked_at > _SLOW_SECONDS)
    missed = miss.tokens if miss and miss.cause == "effort_changed" and last_cap == cap and facts.caches else 0
    if missed:
        lost = read < prompt.tokens(0, prompt.history_start) / 2
        facts = evolve(facts, prefix_losses=facts.prefix_losses + 1 if lost else 0)
    routes.learn(response.route, facts)
    return missed


def learn_thinking(kit: Kit[Any], turn: Turn) -> None:
    state, route = turn.state(TurnState), turn.conversation.state(ConversationState).route
    if route and state.cap and state.progress.thought and state.verdict.need != "keep":
        routes = kit.shared(Routes)
        facts = routes.about(route)
        thinking = revised_thinking(facts.thinking, state.progress.thought, state.verdict.need, state.cap)
        routes.learn(route, evolve(facts, thinking=thinking))
