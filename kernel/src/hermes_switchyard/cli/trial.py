"""`switchyard try`: one message through the real turn pipeline, with no main model."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from attrs import evolve

from ..console.output import milliseconds, print_json, show, warn
from ..contract.contributions import UsageError
from ..contract.deadline import Deadline
from ..contract.endpoint import Endpoint, Hosting
from ..contract.events import Turn
from ..contract.receipt import TRIAL, Receipt
from ..prompt import Route
from ..receipts import rows
from ..receipts.writer import Writer
from ..runtime import shaping
from ..runtime.containment import failure
from ..runtime.profile import Profile
from ..runtime.turn import decide
from ..storage import dig
from . import why
from .hosting import explain
from .preparing import prepare
from .receipt import decisions_table, describe


class _TrialWriter(Writer):
    """Keeps receipts to show, and marks them so that no report counts them."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.receipts: list[Receipt] = []

    def write(self, receipt: Receipt) -> None:
        receipt = rows.from_row(rows.to_row(evolve(receipt, platform=TRIAL)))
        self.receipts.append(receipt)
        super().write(receipt)


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("message", nargs="*", help="what a user might type")
    parser.add_argument("--previous", metavar="TEXT", help="the user's message before this one")
    parser.add_argument("--show-request", action="store_true", help="print what would go to Jev, and send nothing")
    parser.add_argument("--why", action="store_true", help="explain each decision in plain words, with its evidence")
    parser.add_argument("--json", action="store_true")
    profile.calls.gather("add_try_options", parser=parser)


def run(profile: Profile, args: Namespace) -> int:
    profile.writer = writer = _TrialWriter(profile.folder)
    turn = _turn(profile, " ".join(args.message), args.previous)
    hosting = profile.way_out.hosting(turn)
    unsent: list[tuple[Endpoint, bytes]] = []
    if args.show_request:
        profile.way_out.intercept = lambda endpoint, payload: unsent.append((endpoint, payload))

    explanation = _try_out(profile, turn, args)
    if not (args.message or writer.receipts):
        raise UsageError('give a message to decide about, as in: try "turn this scanned PDF into text"')
    context, elapsed_ms = _take_turn(profile, turn) if args.message else ("", 0.0)

    receipts = [r for r in writer.receipts if r.turn_id == turn.id or r.outcome == "failed"]
    reasons = why.lines(profile, receipts, turn) if args.why else []
    if args.json:
        record = describe(receipts) if receipts else {}
        print_json(
            {name: record.get(name, []) for name in ("decisions", "requests")}
            | {"added_latency_ms": round(elapsed_ms, 3), "context": context}
            | {"hosting": {"on": bool(hosting), "reason": hosting.reason}}
            | ({"why": reasons} if reasons else {})
            | ({"explanation": explanation} if explanation else {})
            | ({"unsent": [{"url": to.url, "body": body.decode()} for to, body in unsent]} if args.show_request else {})
        )
    elif args.show_request:
        kept_local = next((str(r.detail["kept_local"]) for r in receipts if "kept_local" in r.detail), "")
        _print_requests(profile, turn, unsent, "" if hosting else explain(hosting), kept_local)
    else:
        added = f" and added {len(context):,} characters after the message" if context else ""
        summary = f"The turn's decisions took {milliseconds(elapsed_ms)}{added}.\n{explain(hosting)}"
        table = decisions_table("", receipts)
        show(
            [
                table if table.rows else "No feature had anything to decide. Some wait for an opt-in: see `setup`.",
                "\n".join(reasons),
                explanation,
                summary if args.message else "",
            ]
        )
    return 0


def _turn(profile: Profile, message: str, previous: str | None) -> Turn:
    name = f"{TRIAL}-{os.urandom(4).hex()}"
    history = [{"role": "user", "content": previous}, {"role": "assistant", "content": "Shall I?"}] if previous else []
    model = str(dig(profile.host_config, ("model", "default")) or "")
    turn = Turn(name, profile.conversations.get(name), message, history, platform="cli", model=model)
    profile.conversations.begin(turn)
    return turn


def _try_out(profile: Profile, turn: Turn, args: Namespace) -> str:
    """Gives the decisions' lines, which are shown but never recorded."""
    lines = []
    for feature, call in profile.calls.bound("try_out", options=args):
        clock = Deadline(0)
        try:
            decision = call()
        except UsageError:
            raise
        except Exception as error:
            decision = failure(feature, "try_out", error)
        if decision:
            profile.record(feature, "try_out", decision, turn, clock.elapsed_ms)
            lines.append(decision.line)
    return "\n".join(filter(None, lines))


def _take_turn(profile: Profile, turn: Turn) -> tuple[str, float]:
    """The turn, then its first request at high effort. Gives the injected context and the time taken."""
    prepare(profile)
    profile.calls.gather("warm_up")
    if not profile.way_out.intercept:
        profile.way_out.warm_up()
    clock = Deadline(0)
    context = decide(profile, turn).context
    messages = [*turn.history, {"role": "user", "content": "\n\n".join(filter(None, [turn.message, context]))}]
    body = {"model": turn.model, "messages": messages, "reasoning_effort": "high"}
    shaping.shape(profile, turn, Route("custom", turn.model, api_mode="chat_completions"), body)
    return context, clock.elapsed_ms


def _print_requests(
    profile: Profile, turn: Turn, unsent: list[tuple[Endpoint, bytes]], why_local: str, kept_local: str
) -> None:
    """Standard output gets Jev's bytes and nothing else."""
    hosting = profile.way_out.hosting(turn)
    if not unsent:
        cause = explain(Hosting(kept_local)) if kept_local else "No feature had a question for Jev."
        warn(f"Nothing would be sent. {cause if hosting else explain(hosting)}")
    elif why_local:
        warn(f"{why_local} With it on, this would be sent.")
    for endpoint, payload in unsent:
        warn(f"Not sent: {len(payload):,} bytes for {endpoint.url}")
        if endpoint == hosting.endpoint:
            sys.stdout.buffer.write(payload + b"\n")
        else:
            warn(payload.decode())
