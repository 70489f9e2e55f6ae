"""`switchyard receipt`: everything recorded about a turn, in one piece."""

from __future__ import annotations

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from attrs import asdict

from ..console.output import Table, dollars, milliseconds, print_json, show, warn
from ..contract.receipt import KERNEL, Receipt
from ..receipts import queries
from ..runtime.profile import Profile

_OF_THE_TURN = ("at", "session_id", "turn_id", "platform")
_DETAIL_CHARS = 60


def whole_number(most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
            raise ArgumentTypeError(f"must be a whole number from 1 to {most}")
        return int(text)

    return parse


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    style = parser.add_mutually_exclusive_group()
    style.add_argument("--json", action="store_true", help="the default")
    style.add_argument("--human", action="store_true", help="a table for each turn")
    parser.add_argument("--session", metavar="ID", help="only this conversation")
    parser.add_argument("--last", metavar="N", type=whole_number(1_000_000), help="a list of N turns, oldest first")


def run(profile: Profile, args: Namespace) -> int:
    turns = queries.latest_turns(profile.folder, last=args.last or 1, session_id=args.session)
    if not turns:
        reason = "no_matching_receipts" if args.session else "no_receipt_history" if args.last else "no_receipt"
        if args.human:
            warn(f"Nothing has been recorded{' for that session' if args.session else ' yet'} ({reason}).")
        else:
            print_json({"status": "unavailable", "reason": reason})
        return 1
    if args.human:
        show(block for turn in turns for block in _blocks(turn))
    else:
        print_json([describe(turn) for turn in turns] if args.last else describe(turns[0]))
    return 0


def describe(turn: Sequence[Receipt]) -> dict[str, Any]:
    def own(event: str) -> list[Receipt]:
        return [receipt for receipt in turn if (receipt.feature, receipt.event) == (KERNEL, event)]

    usage: Counter[str] = Counter()
    for receipt in own("usage"):
        usage.update(receipt.amounts)
    return {name: getattr(turn[0], name) for name in _OF_THE_TURN} | {
        "at": datetime.fromtimestamp(turn[0].at).astimezone().isoformat(timespec="seconds"),
        "added_latency_ms": next((receipt.latency_ms for receipt in own("turn")), None),
        "decisions": [_entry(receipt) for receipt in turn if receipt.feature != KERNEL],
        "requests": [_entry(receipt) for receipt in own("request")],
        "usage": dict(usage),
        "labels": {name: bool(flag) for receipt in own("labels") for name, flag in receipt.amounts.items()},
    }


def decisions_table(title: str, turn: Sequence[Receipt]) -> Table:
    rows = [
        (r.feature, r.outcome + " (shadow)" * r.shadow, r.tier, r.reason, _time(r), _details(r))
        for r in turn
        if r.feature != KERNEL
    ]
    requests = [
        f"Asked {r.detail.get('provider')}: {r.reason} in {milliseconds(r.latency_ms)}, cost {dollars(r.cost)}."
        for r in turn
        if (r.feature, r.event) == (KERNEL, "request")
    ]
    return Table(title, ("Feature", "Decision", "Tier", "Reason", ">Time", "Detail"), rows, "\n".join(requests))


def _time(receipt: Receipt) -> str:
    """What `try` spends on its previews is mostly importing Hermes, which no turn waits for."""
    return "" if receipt.event == "try_out" else milliseconds(receipt.latency_ms)


def _blocks(turn: Sequence[Receipt]) -> Iterator[str | Table]:
    first = turn[0]
    parts = (f"{datetime.fromtimestamp(first.at):%Y-%m-%d %H:%M:%S}", first.platform, first.session_id)
    table = decisions_table(" · ".join(filter(None, parts)), turn)
    yield table if table.rows else f"{table.title}\n{table.note or 'No feature had anything to decide.'}"


def _entry(receipt: Receipt) -> dict[str, Any]:
    return asdict(receipt, recurse=False, filter=lambda field, _: field.name not in _OF_THE_TURN)


def _details(receipt: Receipt) -> str:
    def brief(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        return text if len(text) <= _DETAIL_CHARS else text[: _DETAIL_CHARS - 1] + "…"

    return " ".join(f"{name}={brief(value)}" for name, value in receipt.detail.items() if value not in (None, "", []))
