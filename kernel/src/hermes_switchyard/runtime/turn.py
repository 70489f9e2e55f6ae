"""Deciding a turn: gather decisions and inquiries, ask Jev once, share out the room for context."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from ..contract.decisions import AddContext, Decision, Inquiry
from ..contract.events import Turn
from ..contract.questions import JevError, Reply
from ..contract.receipt import Receipt
from ..egress.consent import sendable_request
from ..storage import dig
from .containment import Call, checked, failure
from .ledger import note

if TYPE_CHECKING:
    from .profile import Profile

_HOOK = "decide_turn"
_SEPARATOR = "\n\n"
_HERMES_CONTEXT_LIMIT = 10_000


class Decided(NamedTuple):
    context: str
    """To put after the user's message."""
    receipts: Sequence[Receipt]
    """One for each feature that decided or failed."""


def decide(profile: Profile, turn: Turn) -> Decided:
    features = profile.configuration.features.values()
    calls = [Call(f.name, Decision("failed", f.fault.reason), failed=True) for f in features if f.fault]
    # At once, so that one feature's Python runs while another waits for a model or the disk.
    made = profile.calls.side_by_side(_HOOK, profile.calls.bound(_HOOK, turn=turn))
    calls += (call for call in made if call.value is not None)
    inquiries = [call for call in calls if isinstance(call.value, Inquiry)]
    answered = {call.feature: call for call in _inquire(profile, turn, inquiries)}
    decisions = {call.feature: checked(answered.get(call.feature, call), (AddContext,)) for call in calls}
    texts = _fit_context(profile, turn, decisions)
    receipts = [profile.calls.conclude(call, _HOOK, turn) for call in decisions.values()]
    context = _SEPARATOR.join(texts.values())
    if context:
        note(turn, "user", context, {feature: len(_SEPARATOR + text) for feature, text in texts.items()})
    return Decided(context, receipts)


def _inquire(profile: Profile, turn: Turn, inquiries: list[Call]) -> list[Call]:
    if not inquiries:
        return []
    hosting = profile.way_out.hosting(turn)
    if hosting.endpoint is None:
        return [_fall_back(call, hosting.reason) for call in inquiries]
    seconds = max(call.value.deadline for call in inquiries) + hosting.endpoint.extra_seconds
    deadline = turn.hosted_deadline(seconds)
    try:
        state, questions = _merge(turn, inquiries)
        reply = profile.way_out.ask(state, questions, deadline, turn, [call.feature for call in inquiries])
    except Exception as error:
        if isinstance(error, JevError) and error.reason in ("restricted_marking", "unbounded_credential", "not_sent"):
            return [_fall_back(call, error.reason) for call in inquiries]
        return [
            Call(call.feature, failure(call.feature, _HOOK, error), call.latency_ms + deadline.elapsed_ms, True)
            for call in inquiries
        ]
    return [_finish(profile, call, reply) for call in inquiries]


def _fall_back(call: Call, why_local: str) -> Call:
    call = checked(call._replace(value=call.value.fallback), (AddContext,))
    return call._replace(value=attrs.evolve(call.value, detail={**call.value.detail, "kept_local": why_local}))


def _merge(turn: Turn, inquiries: Sequence[Call]) -> tuple[dict[str, Any], dict[str, Any]]:
    limit = max(call.value.request_chars for call in inquiries)
    state: dict[str, Any] = {"request": sendable_request(turn, limit)} if limit else {}
    questions: dict[str, Any] = {}
    for call in inquiries:
        if any(state.get(key, value) != value for key, value in call.value.state.items()):
            raise JevError("state_key_conflict")
        state |= call.value.state
        questions |= {f"{call.feature}.{name}": question for name, question in call.value.questions.items()}
    return state, questions


def _finish(profile: Profile, call: Call, reply: Reply) -> Call:
    prefix = f"{call.feature}."
    answers = {name.removeprefix(prefix): answer for name, answer in reply.answers.items() if name.startswith(prefix)}
    own = attrs.evolve(reply, answers=answers)
    finished = checked(profile.calls.contain(call.feature, _HOOK, partial(call.value.finish, own)), (AddContext,))
    latency_ms = call.latency_ms + reply.latency_ms + finished.latency_ms
    return finished._replace(value=attrs.evolve(finished.value, reply=own), latency_ms=latency_ms)


def _fit_context(profile: Profile, turn: Turn, decisions: dict[str, Call]) -> dict[str, str]:
    """The texts to inject, within Hermes's limit. A decision whose text is left out is replaced by one saying so."""
    limit = _context_limit(profile.host_config)
    wanted = {}
    for feature, call in decisions.items():
        if call.value.effect is None:
            continue
        if not turn.accepts_context:
            decisions[feature] = _undelivered(call, "message_has_images" if turn.has_images else "message_merged")
        elif profile.calls.is_live(feature):
            decisions[feature], rendered = _render(profile, call, limit)
            if rendered is not None:
                wanted[feature] = rendered

    texts, room = {}, limit + len(_SEPARATOR)
    # Fixed texts first, since they cannot shrink; then the shortest, so that what it leaves goes to the rest.
    order = sorted(wanted, key=lambda feature: (callable(decisions[feature].value.effect.text), len(wanted[feature])))
    for position, feature in enumerate(order):
        call = decisions[feature]
        sharers = len(order) - position if callable(call.value.effect.text) else 1
        share = room // sharers - len(_SEPARATOR)
        text: str | None = wanted[feature]
        if len(wanted[feature]) > share:
            decisions[feature], text = _render(profile, call, share)
        if text is None:
            continue
        if text and len(text) <= share:
            texts[feature] = text
            room -= len(text) + len(_SEPARATOR)
        else:
            decisions[feature] = _undelivered(call, "no_room_for_context")
    return {feature: texts[feature] for feature in decisions if feature in texts}


def _render(profile: Profile, call: Call, room: int) -> tuple[Call, str | None]:
    """The decision that stands once the room is known, and its text if it has any."""
    text = call.value.effect.text
    if callable(text):
        text = profile.calls.contain(call.feature, _HOOK, partial(text, max(room, 0))).value
    if not isinstance(text, Decision):
        return call, text if isinstance(text, str) else ""
    fixed = text.effect if isinstance(text.effect, AddContext) and isinstance(text.effect.text, str) else None
    instead = call._replace(value=attrs.evolve(text, effect=fixed, reply=call.value.reply))
    return instead, str(fixed.text) if fixed else None


def _undelivered(call: Call, reason: str) -> Call:
    return call._replace(value=Decision("not_delivered", reason, detail=call.value.detail, reply=call.value.reply))


def _context_limit(config: Mapping[str, Any]) -> int:
    limit = str(dig(config, ("hooks", "output_spill", "max_chars")))
    return (limit.isdecimal() and int(limit)) or _HERMES_CONTEXT_LIMIT
