"""Sees that a consequential call reaches the user, once."""

from __future__ import annotations

from functools import partial

from attrs import evolve

from hermes_switchyard import AskUser, Block, Decision, JevError, Kit, ToolCall

from . import _hermes, display, hosted
from .classifier import call_text, classify_call, own_rules
from .settings import Settings, is_selected
from .verdict import Finding, Risk, Verdict

Gated = Decision[AskUser | Block]


def decide(kit: Kit[Settings], call: ToolCall) -> Gated | None:
    # A script's own tool calls come here too, so asking now would ask twice. Unattended, it had better not start.
    later = call.name == "execute_code" and _hermes.can_be_answered(call.turn)
    verdict = classify_call(call.name, call.args, own_rules(*kit.settings.rules), tools_checked=later)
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
    if waiver := _hermes.waiver(rule_key(call), call.turn, attended=attended):
        return Decision("waived", waiver, detail={"finding": verdict.deciding.reason})
    drastic = verdict.first("destroys", "machine", "script", "unknown", "listed", "unparsed") is not None
    # Hermes's detectors take seconds over a huge command. They still have their say after the user has had theirs.
    native = "runs" if verdict.first("too_large") else _hermes.native_handling(call, kit.host_config, drastic=drastic)
    if native == "blocks" or (native == "asks" and attended):
        return Decision("deferred", f"hermes_{native}", detail={"finding": verdict.deciding.reason})
    escalate = partial(_escalate, kit, call, attended=attended, reviewed=native == "reviews")
    if alarm:
        return escalate(alarm.reason, display.sentence(alarm, kit.redact))
    if attended and native == "reviews" and kit.settings.smart_approval_provider and is_selected(kit.host_config):
        return Decision("deferred", "provider_reviews")
    try:
        state, deadline = {"command": call_text(call.name, call.args)}, kit.settings.approval_deadline_seconds
        reply = hosted.ask(kit, state, hosted.RISK_QUESTIONS, call.turn, deadline)
        risk = hosted.likely_risk(reply)
    except JevError as error:
        return escalate(error.reason, "What this does is not known, and the risk check could not be made.")
    if risk is None:
        return Decision("passed", "jev_no_risk", reply=reply)
    return evolve(escalate("jev_risk", display.sentence(Finding(risk, "This probably"), kit.redact)), reply=reply)


def _escalate(
    kit: Kit[Settings], call: ToolCall, reason: str, sentence: str, *, attended: bool, reviewed: bool
) -> Gated:
    text = call_text(call.name, call.args)
    if attended and reviewed:
        # Asking first would mean two prompts whenever Hermes's reviewer escalates as well.
        hold = partial(_hermes.hold_for_user, call)
        return Decision("deferred", "hermes_asks", detail={"finding": reason}, on_applied=hold)
    message = f"{sentence} The call: {display.shown(text, kit.redact)}"
    if attended:
        return Decision("asked", reason, AskUser(message, rule_key(call)))
    refusal = (
        f"BLOCKED: {message}\nThis needs the user's approval and nobody is there to give it. Do not work around it."
    )
    return Decision("blocked", "unattended", Block(refusal), detail={"finding": reason})
