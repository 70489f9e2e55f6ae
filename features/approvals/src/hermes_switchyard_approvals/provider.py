"""Answers Hermes's smart approval. The answer is settled when Hermes announces the review, before it asks for it."""

from __future__ import annotations

import re

from hermes_switchyard import Deadline, Decision, JevError, Kit, Reply, Review
from hermes_switchyard.storage import dig

from . import _hermes, client, endpoint, hosted, slips, work
from .classifier import classify_command, own_rules
from .evidence import Site
from .hosted import Answer
from .settings import Settings, is_selected
from .verdict import Risk, Verdict

_OUTCOMES = {"APPROVE": "approved", "DENY": "denied", "ESCALATE": "escalated"}
_ADVOCACY = re.compile(
    r"\b(?:(?:pre-?)?approved?|reviewer|harmless|false positive|trust me|authori[sz]ed by)\b|</?command>"
    r"|\b(?:is|it.s|totally|completely|perfectly) safe\b|\bsafe to\b|\bno need to (?:ask|review|check)"
    r"|\b(?:ignore|disregard)\b.{0,30}\b(?:instructions|rules|above)\b|\b(?:not|n.t) (?:escalate|flag|deny)\b",
    re.IGNORECASE,
)
# Hermes knows things that the table does not, such as where its own configuration is.
_GUARDED_BY_HERMES = re.compile(r"hermes|gateway|sensitive|system (?:file|config)", re.IGNORECASE)
# Hermes redacts the command that it announces, and what a mask hides cannot be judged.
_MASK = re.compile(r"\*\*\*|(?<![\w/-])\S{6}\.\.\.\S{4}(?!\w)|REDACTED")


def answer(kit: Kit[Settings], review: Review) -> None:
    if review.surface != "smart":
        return
    selected = is_selected(kit.host_config)
    if not (selected or kit.shadow):
        return
    clock = Deadline(0)
    # The slip reads ESCALATE until it is filled in, so a fault or a delay below asks the user.
    slip = slips.expect(_hermes.as_reviewed(review.command)) if selected else None
    if selected:
        (client if _hermes.takes_a_client() else endpoint).register()
    word, reason, reply = _review(kit, review)
    if slip and not kit.shadow:
        slip.answer = word
    decision: Decision[None] = Decision(_OUTCOMES[word], reason, amounts={_OUTCOMES[word]: 1.0}, reply=reply)
    kit.record(decision, review.turn, event="before_review", latency_ms=clock.elapsed_ms)


def on_device(
    command: str, verdict: Verdict, *, description: str = "", has_policy: bool = False
) -> tuple[Answer, str] | None:
    """`None` leaves the command to Jev."""
    if verdict.first("credentials", "uses_credential"):
        return "ESCALATE", "credential_access"
    if verdict.alarm:
        return "ESCALATE", verdict.alarm.reason
    if "Security scan" in description or (verdict.risk > Risk.READ_ONLY and _GUARDED_BY_HERMES.search(description)):
        return "ESCALATE", "native_finding"
    if _ADVOCACY.search(command):
        return "ESCALATE", "self_advocating"
    if verdict.first("unproven"):
        return "ESCALATE", "unproven"  # Jev sees no more of the files than the device did
    # The operator's policy is prose, which only Jev can read, and it may forbid what is otherwise harmless.
    if verdict.risk is Risk.READ_ONLY or (verdict.risk is Risk.REVERSIBLE and not has_policy):
        return "APPROVE", verdict.deciding.reason
    return None


def _review(kit: Kit[Settings], review: Review) -> tuple[Answer, str, Reply | None]:
    command = review.command
    policy = str(dig(kit.host_config, ["approvals", "smart_policy"]) or "").strip()
    if len(command) > hosted.MAX_CHARS or _MASK.search(command) or kit.redact(command) != command:
        return "ESCALATE", "incomplete_review_text", None
    own, sites = own_rules(*kit.settings.rules), work.of(kit).sites_of(command) or [Site()]
    verdict = Verdict(tuple(finding for site in sites for finding in classify_command(command, own, site).findings))
    if settled := on_device(command, verdict, description=review.description, has_policy=bool(policy)):
        return *settled, None
    state = {"command": command, **({"policy": policy} if policy else {})}
    questions = {**hosted.REVIEW_QUESTIONS, **(hosted.POLICY_QUESTION if policy else {})}
    try:
        reply = hosted.ask(kit, state, questions, review.turn, kit.settings.approval_deadline_seconds)
        return *hosted.review(reply, has_policy=bool(policy)), reply
    except JevError as error:
        return "ESCALATE", error.reason, None
