"""Tool calls: the gate before them, and what features make of their results."""

from __future__ import annotations

import json
import threading
import uuid
from collections import Counter
from collections.abc import Mapping
from typing import Any

import attrs

from .. import hermes
from ..contract.decisions import Advise, AskUser, Block, Decision, Hold, Replace
from ..contract.events import Review, ToolCall, ToolResult
from ..contract.questions import Excerpt
from ..contract.tool_kinds import tool_kind
from ..runtime.ledger import note
from ..runtime.profile import Profile
from . import outcome_labels
from .turns import Event, find

_SHOWN_CHARS = 400
_LONGEST_RESULT, _PREVIEW_CHARS = 100_000, 2_000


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
    defined_at: dict[str, int] = attrs.Factory(dict)
    """The step at which the kernel itself sent back a tool's definition."""

    def take(self, call: ToolCall) -> bool:
        try:
            self.calls.remove((call.id, call.name))
        except ValueError:
            return False
        return True


def gate(profile: Profile, event: Event) -> dict[str, str] | None:
    """A block beats a question. A gate that the user turned on and that cannot answer is a question."""
    call = _call(profile, event)
    if holds := _holds(profile, call):
        call.turn.state(_Held).calls.append((call.id, call.name))
        return _send_back(call, holds)
    calls = profile.calls.decide("before_tool", (AskUser, Block), call.turn, call=call)
    effects = [decided.value.effect for decided in calls if not decided.failed]
    failed = {decided.feature for decided in calls if decided.failed}
    gates = [feature for feature in profile.configuration.features.values() if feature.guards and call.kind != "read"]
    effects += [_ask_in_place(profile, gate.name, call) for gate in gates if gate.fault or gate.name in failed]
    if blocks := {own.feature: own.value.effect.message for own in calls if isinstance(own.value.effect, Block)}:
        return _send_back(call, blocks)
    if not effects:
        return None
    question = AskUser("\n".join(effect.message for effect in effects), "+".join(effect.rule_key for effect in effects))
    return _ask(question, stalls=not call.turn.attended and hermes.prompt_would_stall(profile.profiles.ctx))


def _holds(profile: Profile, call: ToolCall) -> dict[str, str]:
    """Each feature's message. For one that fails, the model gets what plain Hermes would have shown it."""
    messages = {
        held.feature: _definition_if_unseen(call) if held.failed else held.value.effect.message
        for held in profile.calls.decide("hold_tool", (Hold,), call.turn, call=call)
    }
    return {feature: message for feature, message in messages.items() if message}


def _definition_if_unseen(call: ToolCall) -> str:
    sent = call.turn.sent
    if sent is None or call.kind == "read":
        return ""
    pairs = zip(sent.tools, sent.plain.tools, strict=False)
    whole = next((plain for own, plain in pairs if plain.name == call.name and own != plain), None)
    if whole is None or call.turn.state(_Held).defined_at.setdefault(call.name, sent.steps) != sent.steps:
        return ""
    return f"Not run yet: you had seen only a summary of this tool. Check your call, then make it again. {whole.text}"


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
    added: Counter[str] = Counter()
    for implementation in profile.configuration.implementations(hook):
        call = calls.contain(implementation.plugin_name, hook, calls.bind(implementation, result=result))
        settled = calls.settle(call, hook, (Replace, Advise), result.call.turn)
        match settled and settled.value.effect:
            case Replace(text):
                added[call.feature] += _size_as_sent(text) - _size_as_sent(result.text)
                result = attrs.evolve(result, text=text)
            case Advise(text):
                added[call.feature] += len(text)
                advice.append(text)
    if result is original and not advice:
        return None
    edited = _advised(result, "\n".join(advice)) if advice else result.text
    note(result.call.turn, "result", edited, added)
    return edited


def _size_as_sent(text: str) -> int:
    """Hermes puts a longer result in a file, and sends its opening."""
    return len(text) if len(text) <= _LONGEST_RESULT else _PREVIEW_CHARS


def _advised(result: ToolResult, advice: str) -> str:
    if result.data:
        return json.dumps({**result.data, "switchyard_advice": advice}, ensure_ascii=False)
    return f"{result.text}\n\n[Switchyard: {advice}]"


def _send_back(call: ToolCall, messages: Mapping[str, str]) -> dict[str, str]:
    message = "\n".join(messages.values())
    note(call.turn, "result", message, {feature: len(own) for feature, own in messages.items()}, extra_call=True)
    return {"action": "block", "message": message}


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
