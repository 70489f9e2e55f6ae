"""`switchyard eval prefix`: which tool the user's own model picks, given whole definitions and given briefs."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from hermes_switchyard import UsageError
from hermes_switchyard.console.datasets import track
from hermes_switchyard.console.output import Table, dollars, print_json, show, warn
from hermes_switchyard.prompt import Prompt, render
from hermes_switchyard.storage import dig

from . import _hermes, choice, preview
from .settings import PrefixKit

MAX_REQUESTS = 200
_MOST_OUTPUT_TOKENS = 1_024
_NO_TOOL = "(no tool)"


class Row(NamedTuple):
    request: str
    whole: str
    brief: str


def run(kit: PrefixKit, options: Namespace) -> int:
    messages = options.request or _samples()
    if len(messages) > MAX_REQUESTS:
        raise UsageError(f"give at most {MAX_REQUESTS} requests, not {len(messages):,}")
    model, provider = (str(dig(kit.host_config, ("model", key)) or "") for key in ("default", "provider"))
    if not model:
        raise UsageError("Hermes has no model set. Choose one with `hermes model`.")
    _, prompt = preview.first_request(kit, "A request.")
    if not choice.briefed(prompt):
        raise UsageError("no tool would be sent in brief, so there is nothing to compare")
    warn(_cost(kit, prompt, messages, model, provider))
    if not (options.yes or _agrees()):
        warn("Nothing was sent. Add --yes to go ahead without being asked.")
        return 1

    complete, rows = _hermes.main_model(model), []
    try:
        for message in track(messages, "Comparing"):
            rows.append(Row(message, *(_picked(complete, own, message) for own in (prompt.plain, prompt))))  # noqa: PERF401
    except Exception as error:  # providers' errors share no base class, and what was paid for is still shown
        warn(f"Stopped after {len(rows)} of {len(messages)} requests: {kit.redact(str(error))[:300]}")
    _report(rows, model, as_json=options.json)
    return int(len(rows) < len(messages))


def _samples() -> list[str]:
    return files(__package__).joinpath("data/sample_requests.txt").read_text(encoding="utf-8").splitlines()


def _cost(kit: PrefixKit, prompt: Prompt, messages: Sequence[str], model: str, provider: str) -> str:
    calls = 2 * len(messages)
    sent = (prompt.plain.tokens() + prompt.tokens()) * len(messages) + 2 * sum(map(len, messages)) / 4
    written = calls * _MOST_OUTPUT_TOKENS
    prices = kit.prices(model, provider)
    price = "Its price is not known."
    if prices:
        most = (sent * prices.input + written * prices.output) / 1e6
        price = f"At list prices that is at most about {dollars(most)}, and less with a prompt cache."
    return (
        f"This makes {calls} calls to {model}, with about {round(sent, -3):,.0f} input tokens and up to "
        f"{written:,} output tokens in all. {price} No tool is run."
    )


def _agrees() -> bool:
    if not sys.stdin.isatty():
        return False
    warn("Go ahead? [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _picked(complete: Callable[..., Any], prompt: Prompt, message: str) -> str:
    body = render(prompt)
    messages = [body["messages"][0], {"role": "user", "content": message}]
    answer = complete(messages=messages, tools=body["tools"], max_tokens=_MOST_OUTPUT_TOKENS).choices[0].message
    return ", ".join(sorted({call.function.name for call in answer.tool_calls or ()})) or _NO_TOOL


def _report(rows: Sequence[Row], model: str, *, as_json: bool) -> None:
    same = sum(row.whole == row.brief for row in rows)
    if as_json:
        print_json({"model": model, "requests": len(rows), "same": same, "rows": [row._asdict() for row in rows]})
    elif rows:
        cells = [(row.request, row.whole, "the same" if row.brief == row.whole else row.brief) for row in rows]
        summary = (
            f"{model} made the same choice for {same} of {len(rows)} requests, with no manual attached. A model varies "
            "between runs too. If it keeps missing a tool, add that to the setting `whole_tools`."
        )
        show([Table("", ["Request", "Whole", "Brief"], cells), summary])
