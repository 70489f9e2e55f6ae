"""The report in words and tables, the same for the terminal and the page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ...console.output import Bar, Card, Table, count, dollars, milliseconds, number

Report = Mapping[str, Any]

_DAYS_SHOWN = 14
_METHOD = (
    "Each request is priced against what plain Hermes would have sent, at the cache rates that were billed. "
    "Shorter thinking, and calls that a loaded skill or passage spared, cannot be measured and are not counted."
)


def blocks(report: Report) -> Iterator[str | Table]:
    yield f"{title(report)}\n{headline(report)}"
    yield Table("", ("", ">", ""), cards(report))
    yield _by_day(report)
    yield from tables(report)


def title(report: Report) -> str:
    window = report["window"]
    kept = f" (receipts are kept for {window['kept_days']})" if window["days"] > window["kept_days"] else ""
    return f"Switchyard, the last {count(window['days'], 'day')}{kept}"


def headline(report: Report) -> str:
    share = report["savings"]["share"]
    over = f"{count(report['turns'], 'turn')} in {count(report['sessions'], 'conversation')}"
    if share is not None:
        return f"Your model bill was {_than_plain(share)} plain Hermes's would have been, over {over}."
    if report["turns"]:
        return f"{over}, none with token counts from the provider, so the saving is unknown."
    return "No turns observed. To see what your past conversations would have saved: hermes switchyard bill --replay"


def cards(report: Report) -> list[Card]:
    savings, added = report["savings"], report["added_latency_ms"]
    found = []
    if savings["share"] is not None:
        label = "Added to the bill" if savings["share"] < 0 else "Saved"
        found.append((label, f"{abs(savings['share']):.1%}", _worth(savings)))
        billed = amount(savings["billed"], savings)
        found.append(("Billed", billed, f"{count(savings['calls'], 'model call')}, {_basis(savings)}"))
    if report["turns"]:
        found.append(("Wait added", milliseconds(added["p50"]), f"a turn; 1 in 20 waits {milliseconds(added['p95'])}"))
    if report["jev"]["requests"]:
        found.append(_jev(report))
    return found


def tables(report: Report) -> Iterator[Table]:
    features, savings = report["features"], report["savings"]
    priced = sorted(savings["features"].items(), key=lambda item: -item[1]["share"])
    most = max((own["share"] for _, own in priced), default=0)
    rows: list[tuple[str | Bar, ...]] = [
        (name, change(own["share"]), amount(abs(own["saved"]), savings), Bar(max(own["share"], 0) / (most or 1)))
        for name, own in priced
    ]
    yield Table("Effect on the bill", ("", ">", ">", ""), rows, _METHOD)
    live = {name: own for name, own in features.items() if own["outcomes"]}
    yield Table("What was done", ("", "", ">"), _deeds(live, "outcomes", "figures"))
    yield Table(
        "In shadow: what would have been done",
        ("", "", ">"),
        _deeds({name: own for name, own in features.items() if own["shadow"]}, "shadow", "shadow_figures"),
        "To price a feature before you turn it on: hermes switchyard bill --replay",
    )
    parts = {**features, "Jev": report["jev"]}
    yield Table(
        "Went wrong, and was left to plain Hermes",
        ("", ">"),
        [(name, count(sum(own["failures"].values()), "time")) for name, own in parts.items() if own["failures"]],
        "For the reasons: hermes switchyard stats",
    )


def amount(value: float, savings: Report) -> str:
    return dollars(value) if savings["unit"] == "dollars" else f"{value:,.0f} tokens"


def change(share: float | None) -> str:
    if share is None:
        return ""
    size = f"{abs(share):.1%}" if abs(share) >= 0.0005 else "under 0.1%"
    return f"{'cost' if share < 0 else 'saved'} {size}"


def _than_plain(share: float) -> str:
    if abs(share) < 0.0005:
        return "the same as"
    return f"{abs(share):.1%} {'higher' if share < 0 else 'lower'} than"


def _worth(savings: Report) -> str:
    return f"{amount(abs(savings['saved']), savings)} of {amount(savings['billed'] + savings['saved'], savings)}"


def _basis(savings: Report) -> str:
    return "at list prices" if savings["unit"] == "dollars" else "as uncached input, since a model has no known price"


def _jev(report: Report) -> Card:
    jev, net = report["jev"], report["savings"]["net_dollars"]
    unknown = jev["unknown_cost_requests"]
    partly = 0 < unknown < jev["requests"]
    remark = f"{count(jev['requests'], 'request')} for {count(report['tiers']['jev']['decisions'], 'decision')}"
    if partly:
        remark += f"; the cost of {unknown:,} is unknown"
    elif net is not None:
        remark += f"; with it, {dollars(abs(net))} was {'lost' if net < 0 else 'saved'}"
    return "Jev", dollars(jev["known_cost" if partly else "cost"]), remark


def _deeds(features: Report, outcomes: str, figures: str) -> list[tuple[str, str, str]]:
    """In each feature's own words, or as a count if it has none."""
    rows = []
    for name, own in features.items():
        told = own[figures] or [{"label": "Decisions", "value": sum(own[outcomes].values()), "unit": ""}]
        for index, figure in enumerate(told):
            value = number(figure["value"]) + ("" if figure["value"] is None else f" {figure['unit']}")
            rows.append(("" if index else name, figure["label"], value.strip()))
    return rows


def _by_day(report: Report) -> Table:
    days = report["days"][-_DAYS_SHOWN:]
    most = max((day["billed"] + max(day["saved"], 0) for day in days), default=0)
    rows: list[tuple[str | Bar, ...]] = [
        (day["date"], f"{day['turns']:,}", change(day["share"]), Bar(day["billed"] / most, max(day["saved"], 0) / most))
        for day in (days if most and len(days) > 1 else ())
    ]
    return Table("By day (UTC)", ("", ">Turns", ">", "Billed, then saved"), rows)
