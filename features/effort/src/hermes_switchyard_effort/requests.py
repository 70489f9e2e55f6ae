"""Setting the level of each request to the main model."""

from __future__ import annotations

from functools import partial
from typing import Any

from attrs import evolve

from hermes_switchyard import Decision, EditPrompt, Kit, ModelRequest, now
from hermes_switchyard.prompt import MarkEffort, Prompt, SetEffort

from .dial import Dial, find_dial, rank
from .lines import NOT_ADAPTED, line
from .policy import Choice, choose
from .routes import Routes
from .settings import Settings
from .stakes import stake_of
from .state import ConversationState, TurnState, profile_memory
from .turns import hands_off


def adapt(kit: Kit[Settings], request: ModelRequest) -> Decision[EditPrompt] | None:
    state, conversation = request.turn.state(TurnState), request.turn.conversation.state(ConversationState)
    dial = find_dial(request.prompt)
    if isinstance(dial, Dial) and kit.shared(Routes).about(request.route).refuses_markers:
        dial = evolve(dial, marks=False)
    for memory in (conversation, profile_memory(kit)):
        memory.route, memory.dial = request.route, dial
    conversation.staked_at = now()
    state.progress.end_round()
    cap = dial.cap if isinstance(dial, Dial) else ""
    if cap != state.cap:  # the first request, or a fallback to another model
        state.chosen.clear()
    state.cap = state.sent = cap

    choice, detail = _choose(kit, request, dial)
    edit = _edit(request.prompt, dial, choice.level) if isinstance(dial, Dial) else None
    applied = partial(setattr, state, "sent", choice.level)
    detail |= {"cap": cap or None, "sent": choice.level or None, "model": request.route.model}
    if state.chosen and state.chosen[-1].level == choice.level:
        return Decision("held", "cached", edit, detail, on_applied=applied) if edit or choice.level != cap else None

    state.chosen.append(choice)
    text = line(cap, [chosen.level for chosen in state.chosen], choice.reason, state.verdict.jev_ms)
    for memory in (conversation, profile_memory(kit)):
        memory.recent.append(f"{text.removeprefix('Reasoning: ')} ({choice.reason})")
    outcome = _outcome(state, choice)
    shown = text if _shows(kit, outcome, choice.reason) else ""
    return Decision(outcome, choice.reason, edit, detail, line=shown, on_applied=applied)


def _edit(prompt: Prompt, dial: Dial, level: str) -> EditPrompt | None:
    marks = prompt.of_kind("effort")
    if not (dial.marks or marks):
        return None if level == dial.cap else EditPrompt([SetEffort(level)])
    if level == (marks[-1].text if marks else dial.cap):
        return None
    latest = next(block for block in reversed(prompt.blocks) if block.kind in ("user", "result"))
    return EditPrompt([MarkEffort(latest.ref, level, then=dial.cap, model=prompt.route.model)])


def _choose(kit: Kit[Settings], request: ModelRequest, dial: Dial | str) -> tuple[Choice, dict[str, Any]]:
    turn, route, settings = request.turn, request.route, kit.settings
    left_alone = hands_off(kit, turn, route.model)
    if isinstance(dial, str):
        return Choice("", left_alone or dial), {}
    if left_alone:
        return Choice(dial.cap, left_alone), {}
    state, facts = turn.state(TurnState), kit.shared(Routes).about(route)
    conversation = turn.conversation.state(ConversationState)
    conversation.stake = stake = stake_of(request, dial, facts, conversation.answered[1])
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


def _shows(kit: Kit[Settings], outcome: str, reason: str) -> bool:
    """In `auto`: when the level changed, and once when something stops it from ever changing."""
    mode, memory = kit.settings.adaptive_reasoning_effort_receipt_mode, profile_memory(kit)
    if mode != "auto":
        return mode == "always"
    if reason in ("no_host_effort", "route_refused_change"):
        repeated, memory.explained = memory.explained == reason, reason
        return not repeated
    return outcome not in ("kept", "not_adapted")
