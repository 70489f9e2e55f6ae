"""A run as the main model is told of it, and as the profile's receipts keep it: there, without any text."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from hermes_switchyard import Decision, Reply

from .errors import HeldError, RunError
from .guard.names import may_type
from .journal import Action, Journal
from .loop import Completion
from .masking import Masker, Redact
from .questions import page_excerpt
from .task import Task
from .view import View

_PAGE_CHARS = 1500
_MAX_WITHHELD = 5
_HAND_BACK_HINT = "This tool does not take the step in withheld_steps. If it is needed, ask the user first."
_REFUSAL_HINTS = {
    "dom_text_input_value_required": "Put what is to be typed in text_inputs.",
    "dom_hotkey_unsupported": "allowed_hotkeys is for desktop apps. The browser presses Enter by itself.",
}


def refusal(codes: Sequence[str]) -> Decision[Mapping[str, Any]]:
    result = {
        "status": "unsupported_capability",
        "verified": False,
        "failure_reason": codes[0],
        "unsupported_capabilities": list(codes),
        "hint": _REFUSAL_HINTS.get(codes[0], "This tool never logs in, uploads or types secrets."),
        "actions": [],
        "jev_request_count": 0,
    }
    return Decision("unsupported_capability", codes[0], result)


def of_run(
    task: Task, end: Completion | RunError, journal: Journal, facts: Mapping[str, object], mask: Masker, redact: Redact
) -> Decision[Mapping[str, Any]]:
    verified = isinstance(end, Completion) and end.verified
    if isinstance(end, Completion):
        status, reason = "completion_candidate", "verified" if verified else end.source
        ending: dict[str, object] = {"completion_source": end.source}
    else:
        status, reason = end.status or ("partial_failure" if journal.actions else "failed"), end.reason
        ending = {"failure_phase": end.phase, "failure_reason": end.reason}
    summary = {
        "status": status,
        "verified": verified,
        "goal_verified": verified,
        "verification_owner": "hermes_and_url" if verified else "coordinator",
        **ending,
        "condition_met": journal.condition_met,
        "condition_source": task.condition and task.condition.source,
        "reconcile_before_retry": bool(journal.actions) and isinstance(end, RunError),
        "jev_request_count": len(journal.replies),
        "attempted_request_count": journal.attempted_requests,
        "jev_total_latency_ms": round(journal.jev_ms, 1),
        "plan_cache_hits": journal.plan_hits,
        **facts,
    }
    result = {
        **summary,
        **({key: mask(str(text)) for key, text in end.extra.items()} if isinstance(end, RunError) else {}),
        **({} if verified else _withheld(end, journal, mask, redact)),
        "actions": [_row(action, verified and action is journal.actions[-1], redact) for action in journal.actions],
        **(_last_seen(journal.view, end, mask, redact) if journal.view else {}),
    }
    amounts = {"actions": len(journal.actions), "verified_runs": int(verified)}
    return Decision(status, reason, result, summary, amounts, _bill(journal.replies))


def _withheld(end: Completion | RunError, journal: Journal, mask: Masker, redact: Redact) -> dict[str, object]:
    """The steps that are left to the main model, each with its reason."""
    reason, phase = (end.reason, end.phase) if isinstance(end, RunError) else ("", "")
    if isinstance(end, HeldError):
        withheld = [(journal.actions[-1].label if journal.actions else "", end.concern)]
    else:
        withheld = sorted(journal.withheld.items(), key=lambda step: step[1].reason != reason)
    if not withheld or phase == "retrieved_instruction_screen":
        return {}
    rows = [
        {"label": redact(mask(label))[:120], "reason": why.value, "untrusted_evidence": redact(mask(evidence))[:240]}
        for label, (why, evidence) in withheld[:_MAX_WITHHELD]
    ]
    return {"withheld_steps": rows, "hint": _HAND_BACK_HINT} if phase == "consequence" else {"withheld_steps": rows}


def _row(action: Action, reached_goal: bool, redact: Redact) -> dict[str, object]:
    return {
        "step": action.step,
        "operation": action.operation,
        "label": redact(action.label)[:120],
        "action_dispatched": action.operation != "WAIT",
        "effect_observed": action.effect_observed,
        "effect_confirmed": action.effect_observed,
        "effect_status": action.effect_status,
        "goal_verified": reached_goal,
        "own_ms": round(action.own_ms, 1),
    }


def _last_seen(view: View, end: Completion | RunError, mask: Masker, redact: Redact) -> dict[str, object]:
    """The context is thrown away, so this is the main model's only look at where the run ended."""
    page = page_excerpt(view, mask, redact, _PAGE_CHARS)
    seen: dict[str, object] = {"last_state_hash": hashlib.sha256(repr(page).encode()).hexdigest()[:16]}
    if isinstance(end, RunError):
        if end.phase == "retrieved_instruction_screen":
            return seen
        # With these the caller can try again under the right `field_label`.
        names = [row.name for row in view.controls if row.kind == "field" and row.name and may_type(row)]
        seen["field_labels"] = [redact(mask(name))[:128] for name in names[:16]]
    return seen | {"url": page["url"], "title": page["title"], "untrusted_page_text": page["text"]}


def _bill(replies: Sequence[Reply]) -> Reply | None:
    """All the run's requests as one. A sum with an unknown part is unknown."""

    def total(name: str) -> Any:
        parts = [getattr(reply, name) for reply in replies]
        return None if None in parts else sum(parts)

    sums = {name: total(name) for name in ("latency_ms", "input_tokens", "output_tokens", "cost")}
    return attrs.evolve(replies[-1], **sums) if replies else None
