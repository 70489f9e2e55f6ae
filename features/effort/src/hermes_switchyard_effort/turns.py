"""The start of a turn: judge it on the device, and ask Jev only if the answer could change the request."""

from __future__ import annotations

from fnmatch import fnmatchcase

from attrs import evolve

from hermes_switchyard import (
    AddContext,
    Decision,
    Embedder,
    Inquiry,
    Kit,
    MultilingualEmbedder,
    Reply,
    Route,
    Turn,
    now,
    text_of,
)
from hermes_switchyard.prompt import CHARS_PER_TOKEN, FIVE_MINUTES, LADDER
from hermes_switchyard.storage import dig

from . import hosted
from .costs import Stake
from .dial import Dial, distinct_levels
from .heads import Head
from .judge import judge
from .policy import lower
from .routes import Routes
from .settings import Settings
from .stakes import SHORT_CONVERSATION
from .state import ConversationState, TurnState, mode_of, profile_memory
from .verdict import NO_TASK, Verdict

_OUTCOMES = {"low": "judged_easy", "medium": "judged_routine", "keep": "judged_keep"}


def begin(kit: Kit[Settings], turn: Turn) -> Decision[AddContext] | Inquiry | None:
    if hands_off(kit, turn, turn.model):
        return None
    head, state = Head.best(kit.service(Embedder), kit.service(MultilingualEmbedder)), turn.state(TurnState)
    # With an image or a skill, the words are not the whole task.
    readable = not (turn.attachments or turn.invokes_skill)
    local = judge(head, turn.request, turn.earlier_requests, turn.quoted or _last_reply(turn)) if readable else NO_TASK

    def settle(verdict: Verdict) -> Decision[AddContext]:
        state.verdict = verdict
        detail = {"ease": round(verdict.ease, 2), "head": head.name(turn.request)}
        return Decision(_OUTCOMES[verdict.need], verdict.reason, detail=detail)

    def finish(reply: Reply) -> Decision[AddContext]:
        return settle(hosted.verdict_of(reply, local.ease))

    decision = settle(local)
    if not (local.worth_asking and _could_lower(kit, turn)):
        return decision
    if kit.hosting(turn):
        state.verdict = hosted.UNANSWERED  # until `finish` says otherwise
    deadline = kit.settings.adaptive_reasoning_effort_deadline_seconds
    return Inquiry(hosted.QUESTIONS, finish, decision, hosted.REQUEST_CHARS, deadline)


def hands_off(kit: Kit[Settings], turn: Turn, model: str) -> str | None:
    """The reason code, if the user has asked for this turn to be left alone."""
    excluded = kit.settings.adaptive_reasoning_effort_exclude_models
    if any(fnmatchcase(model.lower(), pattern.lower()) for pattern in excluded):
        return "excluded_model"
    return "pinned" if mode_of(kit, turn.conversation) == "pinned" else None


def _could_lower(kit: Kit[Settings], turn: Turn) -> bool:
    """Going by the latest request to this model, or before there is one, by Hermes's configured level."""
    conversation = turn.conversation.state(ConversationState)
    seen = (memory for memory in (conversation, profile_memory(kit)) if memory.route)
    latest = next((memory for memory in seen if memory.route and memory.route.model == turn.model), None)
    route, dial = (latest.route, latest.dial) if latest else (None, _configured_dial(kit, turn.model))
    route = route or Route(model=turn.model)
    facts = kit.shared(Routes).about(route)
    if not isinstance(dial, Dial) or facts.refuses_lower:
        return False
    stake = _expected_stake(turn, dial, caches=facts.is_slow or facts.caches)
    return any(lower(dial, need, "", stake).level != dial.cap for need in ("low", "medium"))


def _expected_stake(turn: Turn, dial: Dial, *, caches: bool | None) -> Stake:
    """The request is not there yet, so this goes by the conversation's last one and the history's size."""
    conversation = turn.conversation.state(ConversationState)
    if dial.marks or caches is False:
        return Stake()
    if conversation.stake.tokens:
        warm = now() - conversation.staked_at < FIVE_MINUTES
        return evolve(conversation.stake, warm_at=(conversation.answered[1] or dial.cap) if warm else None)
    tokens = sum(len(text_of(message.get("content"))) for message in turn.history) // CHARS_PER_TOKEN
    return Stake(tokens, dial.cap) if tokens > SHORT_CONVERSATION else Stake()


def _configured_dial(kit: Kit[Settings], model: str) -> Dial:
    level = dig(kit.host_config, ("agent", "reasoning_effort"))
    cap = "none" if level is False else str(level) if level in LADDER else "high"
    return Dial(cap, distinct_levels(Route(model=model)))


def _last_reply(turn: Turn) -> str:
    replies = (message.get("content") for message in reversed(turn.history) if message.get("role") == "assistant")
    return text_of(next(replies, ""))
