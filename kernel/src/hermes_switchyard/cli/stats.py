"""`switchyard stats`: the receipts' sums, as data and as tables."""

from __future__ import annotations

import re
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from ..console.output import Table, count, dollars, listing, milliseconds, print_json, show
from ..contract.receipt import KERNEL
from ..contract.totals import Summary, Tally
from ..receipts import database, queries
from ..runtime.profile import Profile

_UNITS = {"s": 1, "m": 60, "h": 3_600, "d": database.DAY, "w": 7 * database.DAY}
_LABELS = {
    "turn_completed": "Turn completed",
    "tool_error_in_turn": "A tool call failed",
    "next_turn_user_correction": "Next message was a correction",
}


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("--since", type=_seconds, metavar="AGE", help="30m, 24h, 7d or 2w; default: all that is kept")
    parser.add_argument("--json", action="store_true")


def run(profile: Profile, args: Namespace) -> int:
    stats = collect(profile, args.since)
    if args.json:
        print_json(stats)
    else:
        show(blocks(stats))
    return 0


def collect(profile: Profile, seconds: float | None) -> dict[str, Any]:
    since = time.time() - seconds if seconds else 0.0
    return describe(queries.summarize(profile.folder, since=since), queries.count_sessions(profile.folder, since=since))


def describe(summary: Summary, sessions: int) -> dict[str, Any]:
    turns = summary.turns.total
    return {
        "schema_version": 1,
        "turns": turns.count,
        "sessions": sessions,
        "added_latency_ms": _percentiles(turns),
        "features": {
            name: _feature(summary.where(feature=name)) for name in sorted(summary.decisions.counts("feature"))
        },
        "jev": _requests(summary.requests, turns.count),
        "usage": summary.where(feature=KERNEL, event="usage").total.amounts,
        "labels": {name: _label(summary.where(shadow=False), name, turns.count) for name in _LABELS},
    }


def blocks(stats: Mapping[str, Any]) -> Iterator[str | Table]:
    features = stats["features"]
    yield headline(stats)
    yield Table(
        "Decisions",
        ("Feature", ">Device", ">Jev", ">p50", ">p95", "Outcomes"),
        [
            (
                name,
                *(f"{feature['tiers'].get(tier, 0):,}" for tier in ("device", "jev")),
                *map(milliseconds, feature["latency_ms"].values()),
                listing(feature["outcomes"] | {f"{outcome} (shadow)": n for outcome, n in feature["shadow"].items()}),
            )
            for name, feature in features.items()
        ],
    )
    yield Table("Reasons", ("", ""), [(name, listing(feature["reasons"])) for name, feature in features.items()])
    yield failures_table(stats)
    yield Table(
        "Outcomes",
        ("", ">Yes", ">Of", ">Rate"),
        [
            (_LABELS[name], f"{label['true']:,}", f"{label['labeled']:,}", f"{label['rate']:.0%}")
            for name, label in stats["labels"].items()
            if label["labeled"]
        ],
    )
    yield _jev_line(stats["jev"])


def failures_table(stats: Mapping[str, Any]) -> Table:
    failures = {
        name: part["failures"] for name, part in (*stats["features"].items(), ("hosted requests", stats["jev"]))
    }
    return Table("Failures", ("", ""), [(name, listing(reasons)) for name, reasons in failures.items() if reasons])


def headline(stats: Mapping[str, Any]) -> str:
    if not stats["turns"]:
        return "No turns observed."
    added = stats["added_latency_ms"]
    return (
        f"{count(stats['turns'], 'turn')} in {count(stats['sessions'], 'conversation')}. "
        f"Time added before each: {milliseconds(added['p50'])} at p50, {milliseconds(added['p95'])} at p95."
    )


def _jev_line(jev: Mapping[str, Any]) -> str:
    if not jev["requests"]:
        return "No hosted requests."
    return (
        f"{count(jev['requests'], 'hosted request')}, {sum(jev['failures'].values()):,} failed, "
        f"{milliseconds(jev['latency_ms']['p50'])} at p50. Cost: {_cost_in_words(jev)}."
    )


def _cost_in_words(jev: Mapping[str, Any]) -> str:
    unknown = jev["unknown_cost_requests"]
    if 0 < unknown < jev["requests"]:
        return f"{dollars(jev['known_cost'])}, and unknown for {count(unknown, 'request')}"
    return dollars(jev["cost"])


def _seconds(text: str) -> float:
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([smhdw])", text.strip().lower())
    if not match or not float(match[1]):
        raise ArgumentTypeError("must be an age such as 30m, 24h, 7d or 2w")
    return float(match[1]) * _UNITS[match[2]]


def _percentiles(tally: Tally) -> dict[str, float | None]:
    return {"p50": tally.latency_ms(50), "p95": tally.latency_ms(95)}


def _feature(summary: Summary) -> dict[str, Any]:
    applied, total = summary.where(shadow=False), summary.total
    return {
        "decisions": total.count,
        "tiers": summary.counts("tier"),
        "outcomes": applied.counts("outcome"),
        "shadow": summary.where(shadow=True).counts("outcome"),
        "reasons": summary.counts("reason"),
        "failures": summary.where(outcome="failed").counts("reason"),
        "latency_ms": _percentiles(total),
        "amounts": applied.total.amounts,
    }


def _requests(requests: Summary, turns: int) -> dict[str, Any]:
    total = requests.total
    return {
        "requests": total.count,
        "requests_per_turn": total.count / turns if turns else None,
        "failures": requests.where(outcome="failed").counts("reason"),
        "latency_ms": _percentiles(total),
        "input_tokens": total.input_tokens,
        "output_tokens": total.output_tokens,
        "cost": None if total.unknown_cost else total.cost,
        "known_cost": total.cost,
        "unknown_cost_requests": total.unknown_cost,
    }


def _label(summary: Summary, name: str, turns: int) -> dict[str, Any]:
    labeled = sum(tally.reported.get(name, 0) for tally in summary.tallies.values())
    true = round(sum(tally.amounts.get(name, 0) for tally in summary.tallies.values()))
    rate = true / labeled if labeled else None
    return {"true": true, "labeled": labeled, "unknown": max(turns - labeled, 0), "rate": rate}
