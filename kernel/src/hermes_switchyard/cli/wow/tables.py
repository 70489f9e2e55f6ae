"""The report in words and tables, the same for the terminal and the page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...console.output import Bar, Table, count, dollars, listing, milliseconds, number
from .. import stats

Report = Mapping[str, Any]
_DAYS_SHOWN = 14


def blocks(report: Report) -> Iterator[str | Table]:
    yield f"{title(report)}\n{stats.headline(report)}"
    if report["turns"] or report["features"]:
        yield Table("", ("", ">", ""), cards(report))
        yield _by_day(report)
        yield from tables(report)


def title(report: Report) -> str:
    window = report["window"]
    kept = f" (receipts are kept for {window['kept_days']})" if window["days"] > window["kept_days"] else ""
    return f"Switchyard, the last {count(window['days'], 'day')}{kept}"


def cards(report: Report) -> list[tuple[str, str, str]]:
    """The headline figures: a label, a value and a remark."""
    device, jev, net = report["tiers"]["device"], report["tiers"]["jev"], report["savings"]["net_dollars"]
    total = device["decisions"] + jev["decisions"]

    def tier(label: str, own: Report) -> tuple[str, str, str]:
        if not own["decisions"]:
            return label, "0", "decisions"
        share = f"{own['decisions'] / total:.0%} of decisions, p50 {milliseconds(own['median_latency_ms'])}"
        return label, f"{own['decisions']:,}", share

    requests = count(report["jev"]["requests"], "request")
    unknown = report["jev"]["unknown_cost_requests"]
    partly = 0 < unknown < report["jev"]["requests"]
    cost = dollars(report["jev"]["known_cost" if partly else "cost"])
    return [
        tier("On the device", device),
        tier("By Jev", jev),
        ("Hosted cost", cost, f"{requests}; unknown for {unknown:,} of them" if partly else requests),
        ("Net loss" if net and net < 0 else "Net saving", dollars(net and abs(net)), _why_net(report)),
    ]


def tables(report: Report) -> Iterator[Table]:
    features = report["features"]
    most = max((feature["decisions"] for feature in features.values()), default=1)
    yield Table(
        "Decisions",
        ("Feature", "Device, Jev", ">Count", ">p50", "Outcomes"),
        [
            (
                name,
                Bar(*(feature["tiers"].get(tier, 0) / most for tier in ("device", "jev"))),
                f"{feature['decisions']:,}",
                milliseconds(feature["latency_ms"]["p50"]),
                listing(feature["outcomes"]) or "in shadow",
            )
            for name, feature in features.items()
        ],
    )
    yield Table(
        "Main-model tokens",
        ("Feature", ">Input", ">Output"),
        [(name, *_gains(f["saved_tokens"])) for name, f in features.items() if _any_known(f["saved_tokens"])],
        "Estimated from recorded usage, net of cache misses. A feature that is not listed recorded no figure.",
    )
    yield Table(
        "By feature",
        ("", "", ">"),
        [
            (name, figure["label"], _with_unit(figure["value"], figure["unit"]))
            for name, feature in features.items()
            for figure in feature["figures"]
        ],
    )
    yield Table(
        "In shadow: what would have been done",
        ("Feature", "Outcomes", ">Input tokens", ">Output tokens"),
        [
            (name, listing(f["shadow"]), *_gains(f["shadow_saved_tokens"]))
            for name, f in features.items()
            if f["shadow"]
        ],
    )
    yield stats.failures_table(report)


def _by_day(report: Report) -> Table:
    days = report["days"][-_DAYS_SHOWN:]
    most = max((day["device"] + day["jev"] for day in days), default=0) or 1
    rows = [(day["date"], f"{day['turns']:,}", Bar(day["device"] / most, day["jev"] / most)) for day in days]
    return Table("By day (UTC)", ("", ">Turns", "Decisions"), rows if len(rows) > 1 else [])


def _why_net(report: Report) -> str:
    savings = report["savings"]
    if savings["input_tokens"] is None and savings["output_tokens"] is None:
        return "no feature recorded tokens saved"
    if savings["dollars"] is None:
        return "Hermes has no list price for the model"
    gross = f"{dollars(abs(savings['dollars']))} {'lost' if savings['dollars'] < 0 else 'saved'} in tokens"
    return f"{gross}, {'before' if savings['net_dollars'] is None else 'less'} hosted cost"


def _any_known(saved: Mapping[str, float | None]) -> bool:
    return any(tokens is not None for tokens in saved.values())


def _gains(saved: Mapping[str, float | None]) -> list[str]:
    return [
        "unknown" if tokens is None else f"{abs(tokens):,.0f} {'lost' if tokens < 0 else 'saved'}"
        for tokens in saved.values()
    ]


def _with_unit(value: float | None, unit: str) -> str:
    return number(value) if value is None else f"{number(value)} {unit}".strip()
