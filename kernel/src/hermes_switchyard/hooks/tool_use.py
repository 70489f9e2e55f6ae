"""Tool calls: the gate before them, and what features make of their results."""

from __future__ import annotations

import json
import threading
import uuid
from typing import Any

import attrs

from .. import hermes
from ..contract.decisions import Advise, AskUser, Block, Decision, Hold, Replace
from ..contract.events import Review, ToolCall, ToolResult
from ..contract.questions import Excerpt
from ..contract.tool_kinds import tool_kind
from ..runtime.profile import Profile
from . import outcome_labels
from .turns import Event, find

_SHOWN_CHARS = 400


class _Sightings:
    """The results that one hook has reported and the other not yet. Calls need not have distinct ids."""

    def __init__(self) -> None:
        self._hooks: dict[tuple[str, str], list[str]] = {}
        self._lock = threading.Lock()

    def is_first(self, result: ToolResult, hook: str) -> bool:
        if result.status == "blocked":  # only one hook hears of it
            return True
        key = result.call.name, result.call.id or result.call.digest
        with self._lock:
            waiting = self._hooks.pop(key, [])
            first = not waiting or hook in waiting
            if still_waiting := [*waiting, hook] if first else waiting[1:]:
                self._hooks[key] = still_waiting
        return first


@attrs.define
class _Held:
    """A turn's held calls that Hermes has yet to report as blocked."""

    calls: list[tuple[str, str]] = attrs.Factory(list)

    def take(self, call: ToolCall) -> bool:
        try:
            self.calls.remove((call.id, call.name))
        except ValueError:
            return False
        return True


def gate(profile: Profile, event: Event) -> dict[str, str] | None:
    """A block beats a question. A gate that the user turned on and that cannot answer is a question."""
    call = _call(profile, event)
    holds = [held for held in profile.calls.decide("hold_tool", (Hold,), call.turn, call=call) if not held.failed]
    if holds:
        call.turn.state(_Held).calls.append((call.id, call.name))
        return {"action": "block", "message": "\n".join(held.value.effect.message for held in holds)}
    calls = profile.calls.decide("before_tool", (AskUser, Block), call.turn, call=call)
    effects = [decided.value.effect for decided in calls if not decided.failed]
    failed = {decided.feature for decided in calls if decided.failed}
    gates = [feature for feature in profile.configuration.features.values() if feature.guards and call.kind != "read"]
    effects += [_ask_in_place(profile, gate.name, call) for gate in gates if gate.fault or gate.name in failed]
    if blocks := [effect.message for effect in effects if isinstance(effect, Block)]:
        return {"action": "block", "message": "\n".join(blocks)}
    if not effects:
        return None
    question = AskUser("\n".join(effect.message for effect in effects), "+".join(effect.rule_key for effect in effects))
    return _ask(question, stalls=not call.turn.attended and hermes.prompt_would_stall(profile.profiles.ctx))


def ask_blindly(ctx: Any, event: Event) -> dict[str, str] | None:
    """For when `gate` itself has raised. It shows no arguments, since redaction may be what failed."""
    name = str(event.get("tool_name"))
    if tool_kind(name) == "read":
        return None
    question = AskUser(f"Switchyard failed, so this {name} call was not checked.", f"switchyard:once:{uuid.uuid4()}")
    return _ask(question, stalls=hermes.prompt_would_stall(ctx))


def announce_review(profile: Profile, event: Event) -> None:
    review = Review(find(profile, event), *(str(event.get(key) or "") for key in ("command", "surface", "description")))
    profile.calls.decide("before_review", (), review.turn, review=review)


def observe(profile: Profile, event: Event) -> None:
    _observe_once(profile, _result(profile, event), "post_tool_call")


def _observe_once(profile: Profile, result: ToolResult, hook: str) -> None:
    """Whichever of Hermes's two hooks comes first has the unedited result. Their order differs between releases."""
    turn = result.call.turn
    if not turn.state(_Sightings).is_first(result, hook):
        return
    if result.status == "blocked" and turn.state(_Held).take(result.call):
        return
    turn.state(outcome_labels.Outcome).tool_error |= result.failed
    profile.calls.decide("after_tool", (), turn, result=result)


def edit_result(profile: Profile, event: Event) -> str | None:
    """Replacements chain. Advice is added last, so that no feature trims it."""
    original = result = _result(profile, event)
    _observe_once(profile, result, "transform_tool_result")
    if not isinstance(event.get("result"), str):  # an image
        return None
    calls, hook, advice = profile.calls, "edit_tool_result", []
    for implementation in profile.configuration.implementations(hook):
        call = calls.contain(implementation.plugin_name, hook, calls.bind(implementation, result=result))
        settled = calls.settle(call, hook, (Replace, Advise), result.call.turn)
        match settled and settled.value.effect:
            case Replace(text):
                result = attrs.evolve(result, text=text)
            case Advise(text):
                advice.append(text)
    if advice:
        return _advised(result, "\n".join(advice))
    return None if result is original else result.text


def _advised(result: ToolResult, advice: str) -> str:
    if result.data:
        return json.dumps({**result.data, "switchyard_advice": advice}, ensure_ascii=False)
    return f"{result.text}\n\n[Switchyard: {advice}]"


def _ask(question: AskUser, *, stalls: bool) -> dict[str, str]:
    if stalls:
        return {
            "action": "block",
            "message": f"{question.message}\nThis needs approval, and nobody is there to give it.",
        }
    return {"action": "approve", "message": question.message, "rule_key": question.rule_key}


def _ask_in_place(profile: Profile, feature: str, call: ToolCall) -> AskUser:
    profile.record(feature, "before_tool", Decision("asked", "gate_unavailable"), call.turn)
    redactor = profile.way_out.redactor()
    shown = redactor.value({name: Excerpt(str(value), _SHOWN_CHARS) for name, value in call.args.items()})
    message = f"Switchyard's {feature} gate is not working, so this was not checked: {call.name} {json.dumps(shown)}"
    return AskUser(message, f"switchyard:unchecked:{call.name}:{call.digest}")


def _call(profile: Profile, event: Event) -> ToolCall:
    args = event.get("args")
    name, call_id = str(event.get("tool_name") or ""), str(event.get("tool_call_id") or "")
    return ToolCall(find(profile, event), name, args if isinstance(args, dict) else {}, call_id)


def _result(profile: Profile, event: Event) -> ToolResult:
    text = event.get("result")
    return ToolResult(_call(profile, event), text if isinstance(text, str) else "", event.get("status") or "ok")
