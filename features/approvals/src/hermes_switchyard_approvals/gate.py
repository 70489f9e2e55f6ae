"""Sees that a consequential call reaches the user."""

from __future__ import annotations

from functools import partial

from attrs import Factory, define, evolve

from hermes_switchyard import AskUser, Block, Decision, JevError, Kit, ToolCall

from . import _hermes, display, hosted
from .classifier import call_text, classify_call, own_rules
from .evidence import Site
from .settings import Settings, is_selected
from .verdict import Finding, Risk, Verdict

Gated = Decision[AskUser | Block]

_MAX_ASKED = 256


@define
class _Asked:
    """What each of a conversation's prompts was about, by the key under which Hermes remembers the answer."""

    deeds: dict[str, set[str | None]] = Factory(dict)

    def note(self, key: str, verdict: Verdict) -> None:
        self.deeds[key] = verdict.deeds
        if len(self.deeds) > _MAX_ASKED:
            del self.deeds[next(iter(self.deeds))]

    def covers(self, verdict: Verdict) -> bool:
        """Whether the user has allowed each of its actions, on the same target, for this session."""
        wanted = verdict.deeds
        allowed = [deeds for key, deeds in list(self.deeds.items()) if deeds & wanted and _hermes.is_allowed(key)]
        return bool(wanted) and None not in wanted and wanted <= set().union(*allowed)


def decide(kit: Kit[Settings], call: ToolCall, site: Site) -> Gated | None:
    # A script's own tool calls come here too, so asking now would ask twice. Unattended, it had better not start.
    later = call.name == "execute_code" and _hermes.can_be_answered(call.turn)
    verdict = classify_call(call.name, call.args, own_rules(*kit.settings.rules), site, tools_checked=later)
    if verdict is None:
        return None
    decision = _decide(kit, call, verdict)
    amounts = {decision.outcome: 1.0} if decision.effect else {}
    return evolve(decision, detail={"risk": verdict.risk.label, **decision.detail}, amounts=amounts)


def rule_key(call: ToolCall) -> str:
    """What an answer of "always" is remembered under: this tool with exactly this input."""
    return f"switchyard:{call.name}:{call.digest[:32]}"


def _decide(kit: Kit[Settings], call: ToolCall, verdict: Verdict) -> Gated:
    alarm = verdict.alarm
    if alarm is None and not (verdict.risk is Risk.UNKNOWN and kit.hosting(call.turn)):
        return Decision("passed", verdict.deciding.reason)
    attended = _hermes.can_be_answered(call.turn)
    asked = call.turn.conversation.state(_Asked)
    remembered = _hermes.is_allowed(rule_key(call)) or asked.covers(verdict)
    if waiver := _hermes.waiver(call.turn, attended=attended) or ("remembered" if remembered else None):
        return Decision("waived", waiver, detail={"finding": verdict.deciding.reason})
    drastic = verdict.first("destroys", "machine", "script", "unknown", "listed", "unparsed") is not None
    # Hermes's detectors take seconds over a huge command. They still have their say after the user has had theirs.
    native = "runs" if verdict.first("too_large") else _hermes.native_handling(call, kit.host_config, drastic=drastic)
    if native == "blocks" or (native == "asks" and attended):
        return Decision("deferred", f"hermes_{native}", detail={"finding": verdict.deciding.reason})
    # Any other reviewer may clear the call, and no hook can overrule it. So the gate asks first, even if that is twice.
    if attended and native == "reviews" and _provider_reviews(kit):
        return Decision("deferred", "provider_reviews", detail={"finding": verdict.deciding.reason})
    escalate = partial(_escalate, kit, call, attended=attended)
    if alarm:
        asked.note(rule_key(call), verdict)
        return escalate(alarm.reason, display.sentence(alarm, kit.redact))
    try:
        state, deadline = {"command": call_text(call.name, call.args)}, kit.settings.approval_deadline_seconds
        reply = hosted.ask(kit, state, hosted.RISK_QUESTIONS, call.turn, deadline)
        risk = hosted.likely_risk(reply)
    except JevError as error:
        return escalate(error.reason, "What this does is not known, and the risk check could not be made.")
    if risk is None:
        return Decision("passed", "jev_no_risk", reply=reply)
    return evolve(escalate("jev_risk", display.sentence(Finding(risk, "This probably"), kit.redact)), reply=reply)


def _provider_reviews(kit: Kit[Settings]) -> bool:
    return kit.settings.smart_approval_provider and is_selected(kit.host_config) and _hermes.can_register_provider()


def _escalate(kit: Kit[Settings], call: ToolCall, reason: str, sentence: str, *, attended: bool) -> Gated:
    text = call_text(call.name, call.args)
    message = f"{sentence} The call: {display.shown(text, kit.redact)}"
    if attended:
        return Decision("asked", reason, AskUser(message, rule_key(call)))
    refusal = (
        f"BLOCKED: {message}\nThis needs the user's approval and nobody is there to give it. Do not work around it."
    )
    return Decision("blocked", "unattended", Block(refusal), detail={"finding": reason})
