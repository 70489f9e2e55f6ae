"""`jev_stats`: bounded counts from the profile's receipts."""

from __future__ import annotations

from itertools import islice
from typing import Any

from hermes_switchyard import Decision, Kit, Receipt, ReceiptsError, Summary, ToolCall, ToolError

from .asking import Result
from .tools import FEATURE_SECTIONS

_RECENT = 5
_MOST_COUNTS = 12


def jev_stats(kit: Kit[Any], call: ToolCall) -> Result:
    section = call.args.get("section", "summary")
    try:
        summary = kit.summary()
        stats = {name: view(summary) for name, view in _SECTIONS.items() if section in (name, "all")}
        for name in FEATURE_SECTIONS:
            if section in (name, "all"):
                stats[name] = _activity(summary.where(feature=kit.feature_named(name)))
        if call.args.get("include_recent"):
            recent = kit.receipts(last=int(call.args.get("recent_limit", _RECENT)))
            stats["recent"] = [_brief(receipt) for receipt in recent]
    except ReceiptsError as error:
        raise ToolError("execution_failed", error.reason) from None
    return Decision("reported", "asked", {"section": section, **stats}, {"section": section})


def _overview(summary: Summary) -> dict[str, Any]:
    decisions, requests = summary.decisions, summary.requests.total
    return {
        "turns": summary.turns.count,
        "decisions": decisions.count,
        "by_feature": _commonest(decisions, "feature"),
        "by_tier": _commonest(decisions, "tier"),
        "hosted_requests": requests.count,
        "hosted_median_ms": requests.latency_ms(50),
        "known_cost_usd": round(requests.cost, 6),
        "requests_of_unknown_cost": requests.unknown_cost,
    }


def _activity(summary: Summary) -> dict[str, Any]:
    return {
        "count": summary.count,
        "outcomes": _commonest(summary, "outcome"),
        "reasons": _commonest(summary, "reason"),
        "median_ms": summary.total.latency_ms(50),
    }


def _outcomes(summary: Summary) -> dict[str, Any]:
    features = _commonest(summary.decisions, "feature")
    return {feature: _commonest(summary.where(feature=feature), "outcome") for feature in features}


_SECTIONS: dict[str, Any] = {
    "summary": _overview,
    "receipts": lambda summary: {"count": summary.count, "by_event": _commonest(summary, "event")},
    "quality": lambda summary: _activity(summary.requests),
    "outcomes": _outcomes,
}


def _commonest(summary: Summary, field: str) -> dict[str, int]:
    return dict(islice(summary.counts(field).items(), _MOST_COUNTS))


def _brief(receipt: Receipt) -> dict[str, Any]:
    """Without ids or details: in a gateway, the receipts are of other people's conversations too."""
    return {name: getattr(receipt, name) for name in ("feature", "event", "outcome", "reason", "tier", "latency_ms")}
