"""What the feature adds to `switchyard try`, `status` and `wow`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from hermes_switchyard import Check, Decision, Figure, Kit, UsageError
from hermes_switchyard.storage import dig

from . import _hermes, display
from .classifier import classify_command, own_rules
from .evidence import Site
from .settings import PROVIDER, Settings, is_selected
from .verdict import Risk

_MAX_PARTS = 8
_FIGURES = {
    "asked": "Calls the gate asked about",
    "blocked": "Calls the gate blocked with nobody to ask",
    "approved": "Flagged commands cleared without a prompt",
}


def explain(kit: Kit[Settings], command: str) -> Decision[None]:
    if not command.strip():
        raise UsageError("--command is empty: give the shell command to explain")
    is_local = dig(kit.host_config, ["terminal", "backend"]) in ("local", None)
    site = Site.local(str(Path.cwd()), str(Path.cwd())) if is_local else Site()
    verdict = classify_command(command, own_rules(*kit.settings.rules), site)
    # A program that is named along with its file needs no line of its own.
    named = {finding.subject.partition(" on `")[0] for finding in verdict.findings if " on `" in finding.subject}
    parts = [finding for finding in verdict.findings if finding.subject not in named or finding.risk > Risk.REVERSIBLE]
    parts = sorted(parts, key=lambda finding: finding.risk, reverse=True)[:_MAX_PARTS]
    undecided = verdict.risk is Risk.UNKNOWN and kit.hosting()
    gate = "ask you" if verdict.alarm else "check it with Jev" if undecided else "let it pass"
    lines = [display.sentence(part, kit.redact) for part in parts]
    lines.append(f"The gate would {gate}" + ("." if kit.settings.consequential_tool_gate else ", if it were on."))
    return Decision(verdict.risk.label, verdict.deciding.reason, line="\n".join(lines))


def checks(kit: Kit[Settings]) -> Iterator[Check]:
    if kit.settings.consequential_tool_gate and _hermes.drops_prompts(kit.host_config):
        problem = "this Hermes shows no prompt while its approvals are off, so consequential calls are blocked"
        yield Check("approval gate", False, problem, "hermes config set approvals.mode smart")
    name, enabled, selected = (
        "approval provider",
        kit.settings.smart_approval_provider,
        is_selected(kit.host_config),
    )
    if selected and not enabled:
        fix = "hermes config set plugins.entries.hermes-switchyard.settings.smart_approval_provider true"
        yield Check(name, False, "Hermes is set to use it but it is off, so every flagged command asks", fix)
    elif enabled and not selected and not kit.shadow:
        yield Check(
            name, False, "Hermes uses another reviewer", f"hermes config set auxiliary.approval.provider {PROVIDER}"
        )
    elif enabled and (dig(kit.host_config, ["approvals", "mode"]) not in ("smart", None)):
        yield Check(name, False, "Hermes's smart approval is off", "hermes config set approvals.mode smart")
    elif enabled:
        works = _hermes.can_register_provider()
        yield Check(name, works, "answers Hermes's smart approval" if works else "this Hermes cannot register it")


def figures(totals: Mapping[str, float]) -> list[Figure]:
    return [Figure(label, totals[name]) for name, label in _FIGURES.items() if name in totals]
