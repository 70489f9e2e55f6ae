"""For tests and benchmarks: a web site on loopback, and a script to play Jev's part."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from hermes_switchyard.testing import FakeJev
from hermes_switchyard.testing.loopback import Exchange, Loopback

Page = str | Callable[[Exchange], object]


class _Visit(Exchange):
    def do_GET(self) -> None:  # noqa: N802
        self.do_POST()

    do_PUT = do_DELETE = do_GET  # noqa: N815


class Site(Loopback):
    """Serves `pages` by path: each is HTML, or a function that writes the response."""

    def __init__(self, pages: Mapping[str, Page] | None = None) -> None:
        super().__init__()
        self.RequestHandlerClass = _Visit
        self.pages = dict(pages or {})
        self.visits: list[str] = []

    def serve(self, exchange: Exchange) -> None:
        page = self.pages.get(urlsplit(exchange.path).path)
        if exchange.path != "/favicon.ico":
            self.visits.append(exchange.path)
        if callable(page):
            page(exchange)
        else:
            html = f"<!doctype html>{page or 'Not found'}".encode()
            exchange.reply(html, 200 if page else 404, {"Content-Type": "text/html; charset=utf-8"})


def play(jev: FakeJev, choose: Callable[[Any], str]) -> None:
    """Answer each request with `choose(state)`: an operation, then a pattern for its target, as in `CLICK "Next"`.

    The script sees nothing but the request. If what it wants is not on offer, it answers `BLOCKED`.
    """
    answers: dict[str, str] = {}

    def decide(state: Any, name: str, _question: object) -> str | None:
        if name == "operation":
            answers.clear()
            answers.update(_answers(choose(state), jev.requests[-1]))
        return answers.get(name)

    jev.decide = decide


def steps(script: Iterable[str]) -> Callable[[Any], str]:
    """These steps in turn, and then `DONE`."""
    remaining = iter(script)
    return lambda _state: next(remaining, "DONE")


def _answers(step: str, request: Mapping[str, Any]) -> dict[str, str]:
    operation, _, pattern = step.partition(" ")
    questions = request["questions"]
    if operation not in questions["operation"]["criteria"]:
        return {"operation": "BLOCKED"}
    name = "click_target" if operation.endswith("CLICK") else f"{operation.lower()}_target"
    # A lone target is not asked about.
    options = questions[name]["criteria"] if name in questions else request["state"]["controls"]
    for option, line in options.items():
        if re.search(pattern, f"{option} {line}"):
            return {"operation": operation, name: option}
    lone_key = operation == "HOTKEY" and name not in questions
    return {"operation": operation if lone_key or not pattern else "BLOCKED"}
