"""Setting the level of each request to the main model."""

from __future__ import annotations

from functools import partial
from typing import Any

from attrs import evolve

from hermes_switchyard import Decision, EditRequest, Kit, ModelRequest

from .dial import Dial, find_dial, rank
from .lines import NOT_ADAPTED, line
from .policy import Choice, choose
from .routes import Routes
from .settings import Settings
from .state import ConversationState, TurnState, profile_memory
from .turns import hands_off


def adapt(kit: Kit[Settings], request: ModelRequest) -> Decision[EditRequest] | None:
    state, conversation = request.turn.state(TurnState), request.turn.conversation.state(ConversationState)
    dial = find_dial(request.body, request.route)
    for memory in (conversation, profile_memory(kit)):
        memory.route, memory.dial = request.route, dial
    conversation.cache.measure_prefix(request.body)
    state.progress.end_round()
    cap = dial.cap if isinstance(dial, Dial) else ""
    if cap != state.cap:  # the first request, or a fallback to another model
        state.chosen.clear()
    state.cap = state.sent = cap

    choice, detail = _choose(kit, request, dial)
    edit = dial.turned_to(choice.level) if isinstance(dial, Dial) else None
    applied = partial(setattr, state, "sent", choice.level)
    detail |= {"cap": cap or None, "sent": choice.level or None, "model": request.route.model}
    if state.chosen and state.chosen[-1].level == choice.level:
        return Decision("held", "cached", edit, detail, on_applied=applied) if edit else None

    state.chosen.append(choice)
    text = line(cap, [chosen.level for chosen in state.chosen], choice.reason, state.verdict.jev_ms)
    for memory in (conversation, profile_memory(kit)):
        memory.recent.append(f"{text.removeprefix('Reasoning: ')} ({choice.reason})")
    shown = text if _shows(kit.settings, conversation, choice.reason) else ""
    return Decision(_outcome(state, choice), choice.reason, edit, detail, line=shown, on_applied=applied)


def _choose(kit: Kit[Settings], request: ModelRequest, dial: Dial | str) -> tuple[Choice, dict[str, Any]]:
    turn, route, settings = request.turn, request.route, kit.settings
    left_alone = hands_off(kit, turn, route.model)
    if isinstance(dial, str):
        return Choice("", left_alone or dial), {}
    if left_alone:
        return Choice(dial.cap, left_alone), {}
    state, facts = turn.state(TurnState), kit.shared(Routes).about(route)
    stake = turn.conversation.state(ConversationState).cache.stake(turn, route, facts, dial.cap)
    choice = choose(
        state.verdict,
        state.progress,
        evolve(dial, levels=dial.above) if facts.refuses_lower else dial,
        stake,
        steps=settings.adaptive_reasoning_effort_step_adaptation,
        may_raise=settings.adaptive_reasoning_effort_allow_raise and not facts.refuses_raise,
    )
    if facts.refuses_lower and choice.reason == "no_room":
        return Choice(dial.cap, "route_refused_change"), {}
    return choice, {"tokens_at_stake": stake.tokens, "cache_warm_at": stake.warm_at} if stake.tokens else {}


def _outcome(state: TurnState, choice: Choice) -> str:
    if choice.level != state.cap:
        return "lowered" if rank(choice.level) < rank(state.cap) else "raised"
    if len(state.chosen) > 1:
        return "restored"
    return "not_adapted" if choice.reason in NOT_ADAPTED else "kept"


def _shows(settings: Settings, conversation: ConversationState, reason: str) -> bool:
    mode = settings.adaptive_reasoning_effort_receipt_mode
    if mode != "auto" or reason not in NOT_ADAPTED:
        return mode != "off"
    repeated, conversation.explained = conversation.explained == reason, reason
    return reason in ("no_host_effort", "no_room", "route_refused_change") and not repeated
