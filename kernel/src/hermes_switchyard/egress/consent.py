"""Whether text may leave the machine. This is the only place that decides it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..contract.events import Turn

# A marking, not a topic: "a proprietary format" and "is this confidential?" are ordinary text.
_MARKING = (
    r"\b(?:CONFIDENTIAL|PROPRIETARY)\b"
    r"|(?i:\b(?:company|employer|client|strictly|highly)[ -]confidential\b"
    r"|\b(?:proprietary|privileged|private) (?:and|&) confidential\b"
    r"|\bconfidential (?:and|&) (?:proprietary|privileged)\b"
    r"|\b(?:this|these|following|attached)(?: \w+)? (?:is|are) (?:confidential|proprietary)\b"
    r"|\binternal use only\b"
    r"|(?:^|\\n|\")[ \t#*_>\[(=-]{0,12}(?:classification: ?)?(?:confidential|proprietary)[ \t]{0,3}(?:[^\w\s]|\r?$))"
    r"|\A\W{0,12}(?i:confidential)\b"
)
_CLUES = ("confidential", "proprietary", "internal use only")


def is_marked(text: str) -> bool:
    lower = text.lower()
    return any(clue in lower for clue in _CLUES) and re.search(_MARKING, text, re.MULTILINE) is not None


def turn_objection(turn: Turn) -> str | None:
    """Why nothing about this turn may leave, if that is so."""
    if turn.host_policy is not None and not _allows(turn.host_policy):
        return "host_policy_denied"
    return "restricted_marking" if is_marked(turn.message) else None


def sendable_request(turn: Turn) -> str:
    """The user's request, or the text that the host's policy allows in its place."""
    allowed = turn.host_policy.get("allowed_payload") if isinstance(turn.host_policy, Mapping) else None
    return allowed if isinstance(allowed, str) else turn.request


def _allows(policy: object) -> bool:
    return (
        isinstance(policy, Mapping)
        and policy.get("version") == 1
        and policy.get("decision") == "allow"
        and policy.get("data_class") in ("public", "sanitized")
    )
