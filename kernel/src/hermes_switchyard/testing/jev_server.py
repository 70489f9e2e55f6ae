"""A stand-in System One server. It speaks the wire format and judges nothing: tests script its answers."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from .loopback import Exchange, Loopback

_LEAD = 0.96
_ERRORS = {401: "authentication_error", 402: "billing_error", 403: "authentication_error"}


class FakeJev(Loopback):
    def __init__(self, delay: float = 0.0) -> None:
        super().__init__()
        self.url = f"{self.origin}/v1/systemone"
        self.delay = delay
        self.answers: dict[str, Any] = {}
        """By question name, with or without its `feature.` prefix: an option, a level, a noul, or a wire answer."""
        self.decide: Callable[[Any, str, Mapping[str, Any]], Any] = lambda state, name, question: None
        """The same, computed, for names not in `answers`. `None` means the first option, level 0, or 0.5."""
        self.fault: str | int | Callable[[Exchange], object] | None = None
        """`hang`, `drip`, `reset`, `nonsense`, an HTTP status, or a function that writes the response."""
        self.requests: list[dict[str, Any]] = []
        self.raw_requests: list[bytes] = []
        self.headers: list[dict[str, str]] = []

    def serve(self, exchange: Exchange) -> None:
        request = json.loads(exchange.raw)
        self.requests.append(request)
        self.raw_requests.append(exchange.raw)
        self.headers.append({name.lower(): value for name, value in exchange.headers.items()})
        self.closing.wait(self.delay)
        if (fault := self.fault) is not None:
            self._misbehave(exchange, fault, request)
            return
        answers = {name: self._answer(request["state"], name, asked) for name, asked in request["questions"].items()}
        usage = {"input_tokens": len(exchange.raw) // 4, "output_tokens": 20 * len(answers)}
        body = {"model": "jev-stand-in", "usage": usage, "answers": answers}
        exchange.reply(body, headers={"x-typesafe-request-id": f"stand-in-{len(self.requests)}"})

    def _answer(self, state: object, name: str, question: Mapping[str, Any]) -> object:
        wanted = self.answers.get(name, self.answers.get(name.partition(".")[2]))
        wanted = self.decide(state, name, question) if wanted is None else wanted
        if isinstance(wanted, Mapping):
            return wanted
        if question["type"] == "noul":
            return {"type": "noul", "noul": 0.5 if wanted is None else float(wanted)}
        criteria = question["criteria"]
        if question["type"] == "choice":
            choice = next(iter(criteria)) if wanted is None else wanted
            return {"type": "choice", "choice": choice, **_spread(list(criteria), choice)}
        legend = {str(level): text for level, text in enumerate(criteria)}
        spread = _spread(list(legend), str(wanted or 0))
        score = sum(int(level) * probability for level, probability in spread["probabilities"].items())
        return {"type": "score", "score": round(score, 2), "legend": legend, **spread}

    def _misbehave(self, exchange: Exchange, fault: str | int | Callable[[Exchange], object], request: Any) -> None:
        if callable(fault):
            fault(exchange)
        elif isinstance(fault, int):
            exchange.reply({"detail": {"error_type": _ERRORS.get(fault, "api_error"), "input": request}}, fault)
        elif fault == "nonsense":
            exchange.reply({"answers": {name: {"type": "noul", "noul": 7} for name in request["questions"]}})
        else:
            exchange.close_connection = True
            if fault == "hang":
                self.closing.wait(30)
            elif fault == "drip":
                exchange.reply(b"", headers={"Content-Length": "100000"})
                while not self.closing.wait(0.05):
                    exchange.wfile.write(b" ")


def _spread(names: list[str], leader: str) -> dict[str, Any]:
    probabilities = dict.fromkeys(names, 0.0)
    probabilities[next((name for name in names if name != leader), leader)] = round(1 - _LEAD, 2)
    probabilities[leader] = _LEAD if len(names) > 1 else 1.0
    chance = 1 / max(len(names), 2)
    return {
        "probabilities": probabilities,
        "confidence": round((probabilities[leader] - chance) / (1 - chance), 2),
    }
