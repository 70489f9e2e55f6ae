"""Sees that a consequential call reaches the user."""

from __future__ import annotations

from functools import partial

from attrs import Factory, define, evolve

from hermes_switchyard import AskUser, Block, Decision, JevError, Kit, ToolCall

from . import _hermes, display, hosted
from .classifier import call_text, classify_call, classify_input, own_rules
from .evidence import Site
from .settings import Settings, is_selected
from .verdict import Finding, Risk, Verdict

Gated = Decision[AskUser | Block]

_MAX_ASKED = 256
_PROMPTS_ARE_OFF = (
    "Switchyard's gate needs the user's approval, and Hermes shows no prompt while `approvals.mode` is off. "
    "Tell the user, who can set that to `smart` or turn the gate off. Do not work around it."
)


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
    verdict = _classify(kit, call, site)
    if verdict is None:
        return None
    decision = _decide(kit, call, verdict)
    amounts = {decision.outcome: 1.0} if decision.effect else {}
    return evolve(decision, detail={"risk": verdict.risk.label, **decision.detail}, amounts=amounts)


def _classify(kit: Kit[Settings], call: ToolCall, site: Site) -> Verdict | None:
    own, args = own_rules(*kit.settings.rules), call.args
    if (
        call.name in ("process", "process_manage")
        and args.get("action") in ("write", "submit")
        and call.name not in own
    ):
        return classify_input(str(args.get("data") or ""), _hermes.process_command(args.get("session_id")), own, site)
    # A script's own tool calls come here too, so asking now would ask twice. Unattended, it had better not start.
    later = call.name == "execute_code" and _hermes.can_be_answered(call.turn)
    return classify_call(call.name, args, own, site, tools_checked=later)


def rule_key(call: ToolCall) -> str:
    """What an answer of "always" is remembered under: this tool with exactly this input."""
    return f"switchyard:{call.name}:{call.digest[:32]}"


def _decide(kit: Kit[Settings], call: ToolCall, verdict: Verdict) -> Gated:
    alarm = verdict.alarm
    if alarm is None and not (verdict.risk is Risk.UNKNOWN and kit.hosting(call.turn)):
        return Decision("passed", verdict.deciding.reason)
    attended = _hermes.can_be_answered(call.turn)
    asked = call.turn.caller.conversation.state(_Asked)
    key = rule_key(call)
    remembered = _hermes.is_allowed(key) or asked.covers(verdict)
    if waiver := _hermes.waiver(call.turn, attended=attended) or ("remembered" if remembered else None):
        return Decision("waived", waiver, detail={"finding": verdict.deciding.reason})
    drastic = verdict.first("destroys", "machine", "script", "unknown", "listed", "unparsed") is not None
    # Hermes's detectors take seconds over a huge command. They still have their say after the user has had theirs.
    if not verdict.first("too_large") and (reason := _left_to_hermes(kit, call, attended=attended, drastic=drastic)):
        return Decision("deferred", reason, detail={"finding": verdict.deciding.reason})
    escalate = partial(_escalate, kit, call, attended=attended)
    if alarm:
        asked.note(key, verdict)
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


def _left_to_hermes(kit: Kit[Settings], call: ToolCall, *, attended: bool, drastic: bool) -> str | None:
    """The reason code, if Hermes is sure to block the call or to ask about it."""
    if _hermes.will_block(call, kit.host_config, drastic=drastic):
        return "hermes_blocks"
    mode = _hermes.approval_mode(kit.host_config)
    # Any other reviewer may clear the call, and no hook can overrule it. So the gate asks first, even if that is twice.
    if attended and (mode == "manual" or (mode == "smart" and _provider_reviews(kit))):
        reason = "hermes_asks" if mode == "manual" else "provider_reviews"
        return reason if _hermes.will_flag(call, kit.host_config) else None
    return None


def _provider_reviews(kit: Kit[Settings]) -> bool:
    return kit.settings.smart_approval_provider and is_selected(kit.host_config) and _hermes.can_register_provider()


def _escalate(kit: Kit[Settings], call: ToolCall, reason: str, sentence: str, *, attended: bool) -> Gated:
    text = call_text(call.name, call.args)
    message = f"{sentence} The call: {display.shown(text, kit.redact)}"
    if attended and _hermes.drops_prompts(kit.host_config):
        refusal = f"BLOCKED: {message}\n{_PROMPTS_ARE_OFF}"
        return Decision("blocked", "prompts_off", Block(refusal), detail={"finding": reason})
    if attended:
        return Decision("asked", reason, AskUser(message, rule_key(call)))
    refusal = (
        f"BLOCKED: {message}\nThis needs the user's approval and nobody is there to give it. Do not work around it."
    )
    return Decision("blocked", "unattended", Block(refusal), detail={"finding": reason})
