"""The start and the end of a turn."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .. import hermes
from ..contract.deadline import Deadline
from ..contract.decisions import Continue, Decision
from ..contract.events import Draft, Turn
from ..contract.receipt import KERNEL
from ..runtime.ledger import note
from ..runtime.profile import Profile
from ..runtime.turn import decide
from ..text.messages import text_of
from . import lines, outcome_labels

Event = Mapping[str, Any]


def find(profile: Profile, event: Event) -> Turn:
    session, turn_id = hermes.session_of(event), str(event.get("turn_id") or "")
    if event.get("task_id") and not (session or turn_id):
        return profile.conversations.inside(str(event["task_id"]))
    return profile.conversations.turn(session, turn_id)


def adopt(profile: Profile, event: Event) -> None:
    parent, child = (str(event.get(key) or "") for key in ("parent_session_id", "child_session_id"))
    if parent and parent != child:
        profile.conversations.get(child).parent = profile.conversations.get(parent)


def begin(profile: Profile, event: Event) -> dict[str, str] | None:
    clock = Deadline(0)
    profile.warm_up()
    turn = _turn(profile, event)
    earlier = turn.conversation.turn
    profile.conversations.begin(turn)
    if hermes.is_housekeeping():  # no user asked for it, and it shares the user's prompt cache
        return None
    context = decide(profile, turn).context
    if earlier:
        _label(profile, earlier, next_turn_user_correction=outcome_labels.is_correction(turn.request))
    observed: Decision[None] = Decision("observed", "turn_started", detail={"attended": turn.attended})
    profile.record(KERNEL, "turn", observed, turn, clock.elapsed_ms)
    return {"context": context} if context else None


def verify(profile: Profile, event: Event) -> dict[str, str] | None:
    turn = find(profile, event)
    draft = Draft(turn, event.get("final_response") or "", event.get("changed_paths") or (), event.get("attempt") or 0)
    calls = profile.calls.decide("before_finish", (Continue,), turn, draft=draft)
    messages = {call.feature: call.value.effect.message for call in calls if not call.failed}
    if not messages:
        return None
    message = "\n\n".join(messages.values())
    note(turn, "user", message, {feature: len(own) for feature, own in messages.items()}, extra_call=True)
    return {"action": "continue", "message": message}


def end(profile: Profile, event: Event) -> None:
    turn = find(profile, event)
    profile.calls.decide("after_turn", (), turn, turn=turn)
    lines.stream(profile, turn)
    tool_error = turn.state(outcome_labels.Outcome).tool_error
    _label(profile, turn, turn_completed=bool(event.get("completed")), tool_error_in_turn=tool_error)
    profile.conversations.end(turn)


def _turn(profile: Profile, event: Event) -> Turn:
    message, platform = event.get("user_message"), str(event.get("platform") or "")
    history = [entry for entry in event.get("conversation_history") or () if isinstance(entry, Mapping)]
    # Hermes has appended the new message already. A gateway can tell us only the text of one that has images.
    sent = history.pop().get("content") if history and history[-1].get("role") == "user" else message
    has_images = not isinstance(message, str) or isinstance(sent, list)
    agent = event.get("agent") or hermes.calling_agent()  # a `Driver` says which
    last = history[-1] if history else {}
    follows_unanswered = last.get("role") == "user" and isinstance(last.get("content"), str)
    if follows_unanswered:  # Hermes merges the two messages, and drops what was injected after the first
        history[-1] = {key: value for key, value in last.items() if key != "api_content"}
    return Turn(
        id=str(event.get("turn_id") or ""),
        conversation=profile.conversations.get(hermes.session_of(event)),
        message="" if hermes.is_housekeeping() else text_of(message),
        history=history,
        platform=platform,
        model=str(event.get("model") or ""),
        attended=hermes.is_attended(profile.profiles.ctx, platform),
        may_change_settings=hermes.may_change_settings(text_of(message)),
        accepts_context=hermes.delivers_context(has_images=has_images, follows_unanswered=follows_unanswered),
        has_images=has_images,
        tools=hermes.tool_names(agent),
        host_policy=event.get("turn_egress_policy"),
        task=str(event.get("task_id") or ""),
        agent=agent,
    )


def _label(profile: Profile, turn: Turn, **flags: bool) -> None:
    if not hermes.is_housekeeping():
        amounts = {name: float(flag) for name, flag in flags.items()}
        profile.record(KERNEL, "labels", Decision("labelled", "outcome", amounts=amounts), turn)
