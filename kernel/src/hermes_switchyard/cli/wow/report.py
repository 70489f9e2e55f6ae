"""The report as data: what `--json` prints, and what the terminal and the page draw."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any

from ...contract.savings import Savings
from ...contract.totals import Summary
from ...receipts import queries
from ...receipts.database import DAY, KEEP_DAYS
from ...runtime.profile import Profile
from ...storage import dig
from .. import stats


def collect(profile: Profile, days: int) -> dict[str, Any]:
    since = time.time() - min(days, KEEP_DAYS) * DAY
    summary = queries.summarize(profile.folder, since=since)
    report = stats.describe(summary, queries.count_sessions(profile.folder, since=since))
    for name, feature in report["features"].items():
        shadowed = summary.where(feature=name, shadow=True).total.amounts
        feature["figures"] = _figures(profile, name, feature["amounts"]) if feature["outcomes"] else []
        feature["shadow_figures"] = _figures(profile, name, shadowed) if feature["shadow"] else []
    price = partial(_input_price, profile, str(dig(profile.host_config, ("model", "provider")) or ""))
    savings = Savings.of(summary, price)
    days_price = price if savings.in_dollars else lambda model: None  # every day in the same unit
    return report | {
        "window": {"days": days, "kept_days": KEEP_DAYS, "since": datetime.fromtimestamp(since, UTC).isoformat()},
        "metrics": _metrics(report),
        "tiers": {tier: _tier(summary.decisions.where(tier=tier)) for tier in ("device", "jev")},
        "savings": _savings(savings, report["jev"]["cost"]),
        "days": _days(queries.summarize_days(profile.folder, since=since), days_price),
    }


def _input_price(profile: Profile, provider: str, model: str) -> float | None:
    prices = profile.prices.of(model, provider)
    return prices.input if prices else None


def _savings(savings: Savings, hosted_cost: float | None) -> dict[str, Any]:
    worth = savings.total if savings.in_dollars else None
    return {
        **_bill(savings),
        "calls": savings.calls,
        "unit": "dollars" if savings.in_dollars else "input_tokens",
        "input_tokens": sum(savings.unsent_tokens.values()) if savings.calls else None,
        "dollars": worth,
        "net_dollars": None if worth is None or hosted_cost is None else worth - hosted_cost,
        "features": {
            name: {
                "share": savings.share(name) or 0,
                "saved": saved,
                "input_tokens": savings.unsent_tokens.get(name, 0),
            }
            for name, saved in savings.saved.items()
        },
    }


def _bill(savings: Savings) -> dict[str, float | None]:
    return {"share": savings.share(), "saved": savings.total, "billed": savings.billed}


def _figures(profile: Profile, name: str, totals: Mapping[str, float]) -> list[dict[str, Any]]:
    report = dict(profile.calls.bound("report", totals=totals)).get(name, tuple)
    call = profile.calls.contain(name, "report", lambda: [figure._asdict() for figure in report() or ()])
    return [] if call.failed else list(call.value)


def _tier(decisions: Summary) -> dict[str, Any]:
    return {"decisions": decisions.count, "median_latency_ms": decisions.total.latency_ms(50)}


def _metrics(report: Mapping[str, Any]) -> dict[str, Any]:
    """With nothing recorded these are unknown, not zero."""
    turns, jev = report["turns"], report["jev"]
    known = bool(turns or jev["requests"])

    def metric(key: str, value: float | None, n: int) -> dict[str, Any]:
        available = known and value is not None
        return {key: value if available else None, "n": n, "status": "available" if available else "unavailable"}

    return {
        "observed_turns": metric("count", turns, turns),
        "jev_calls": metric("count", jev["requests"], turns),
        "hosted_failures": metric("count", sum(jev["failures"].values()), jev["requests"]),
        "median_latency_ms": metric("value", jev["latency_ms"]["p50"], jev["requests"]),
    }


def _days(recorded: Mapping[date, Summary], price: Callable[[str], float | None]) -> list[dict[str, Any]]:
    """Every UTC day from the first with a receipt, quiet ones too."""
    today = datetime.now(UTC).date()
    first = min(recorded, default=today + timedelta(1))
    days = (first + timedelta(offset) for offset in range((today - first).days + 1))
    return [
        {"date": day.isoformat(), "turns": summary.turns.count, **_bill(Savings.of(summary, price))}
        | {tier: summary.decisions.where(tier=tier).count for tier in ("device", "jev")}
        for day in days
        for summary in [recorded.get(day, Summary())]
    ]
