"""Background supervision: Jev reviews a turn's significant events while Hermes carries on."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Mapping
from typing import Any

from hermes_switchyard import Advise, Choice, Decision, Excerpt, JevError, Kit, Noul, Question, Reply, Score, Turn

from .attempts import Attempt
from .stuck import EXCERPT_CHARS

MAX_REQUESTS = 8
REQUEST_CHARS = 1_200

_BATCH = 3
_DEADLINE = 3.0
_SURE = 0.86
_INTENTS = ("chat", "coding", "research", "system_administration", "automation", "data_analysis", "file_work", "other")
_CAPABILITIES = {
    "web": "searching or reading the web",
    "browser": "operating a web page",
    "terminal": "running commands",
    "files": "reading or writing files",
    "delegation": "handing parts to other agents",
}
_CLASSIFY: Mapping[str, Question] = {
    "intent": Choice("What kind of work does `request` ask for?", dict.fromkeys(_INTENTS)),
    "complexity": Score("How much work is `request`?", ["A reply", "A few routine steps", "Many linked steps"]),
    "side_effects": Noul("Will doing `request` change files, systems or accounts?"),
    **{name: Noul(f"Does `request` call for {what}?") for name, what in _CAPABILITIES.items()},
}
_CONTROLS = {  # Jev leans towards the first option, so that is the one that changes nothing
    "CONTINUE": "Carry on: the approach is sound",
    "GATHER_EVIDENCE": "Check the facts before acting further",
    "RETRY": "Try the failed step again: the failure looks passing",
    "REPLAN": "Change the approach: this one will not work",
    "ESCALATE": "Stop and ask the user",
}
_REVIEW = Choice("An agent working on `request` has just met `events`. What should it do next?", _CONTROLS)


class Watch:
    """One turn's supervision. At most one request is in flight; what happens meanwhile makes the next batch."""

    def __init__(self) -> None:
        self.admission = "unclassified"
        self._lock = threading.Lock()
        self._events: deque[Mapping[str, Any]] = deque(maxlen=_BATCH)
        self._requests = 0
        self._busy = self._closed = False
        self._epoch = 0  # goes up when the agent gets somewhere, which outdates any review
        self._challenge: tuple[int, Decision[Advise]] | None = None

    def admit(self, kit: Kit[Any], turn: Turn) -> None:
        self._busy, self._requests = True, 1
        kit.background(lambda: self._classify(kit, turn))

    def observe(self, kit: Kit[Any], turn: Turn, attempt: Attempt) -> None:
        if attempt.failed:
            error = Excerpt(attempt.output, EXCERPT_CHARS)
            self.report(kit, turn, {"type": "failure", "tool_kind": attempt.call.kind, "error": error})
        elif not (attempt.only_looks or attempt.waits):
            with self._lock:
                self._epoch += 1
                self._events.clear()
            if self.admission == "on":
                self.report(kit, turn, {"type": "change", "tool_kind": attempt.call.kind})

    def report(self, kit: Kit[Any], turn: Turn, event: Mapping[str, Any], *, explicit: bool = False) -> bool:
        """Queue a significant event. It promotes `watch` to `on`; one the agent reported promotes `off` too."""
        with self._lock:
            if self._requests >= MAX_REQUESTS or (self.admission == "off" and not explicit):
                return False
            if explicit or self.admission == "watch":
                self.admission = "on"
            self._events.append(event)
            idle = not self._busy
            self._busy = True
        if idle:
            kit.background(lambda: self._drain(kit, turn))
        return True

    def take_challenge(self) -> Decision[Advise] | None:
        with self._lock:
            challenge, self._challenge = self._challenge, None
            if challenge is None:
                return None
            epoch, decision = challenge
            return decision if epoch == self._epoch else _dropped(decision)

    def close(self, kit: Kit[Any], turn: Turn) -> None:
        with self._lock:
            self._requests, self._closed = MAX_REQUESTS, True
            undelivered, self._challenge = self._challenge, None
        if undelivered:
            kit.record(_dropped(undelivered[1]), turn, event="review")

    def _classify(self, kit: Kit[Any], turn: Turn) -> None:
        try:
            state = {"request": kit.request_excerpt(turn, REQUEST_CHARS)}
            decision = _admission(kit.ask(state, _CLASSIFY, deadline=_DEADLINE, turn=turn))
        except JevError as error:
            decision = Decision("off", error.reason)
        with self._lock:
            failed_meanwhile = bool(self._events) and decision.outcome == "watch"
            if failed_meanwhile:
                self.admission = "on"
            elif self.admission != "on":
                self.admission = decision.outcome
        kit.record(decision, turn, event="admission", latency_ms=decision.reply.latency_ms if decision.reply else 0)
        self._drain(kit, turn)

    def _drain(self, kit: Kit[Any], turn: Turn) -> None:
        while True:
            with self._lock:
                self._busy = bool(self._events) and self.admission == "on" and self._requests < MAX_REQUESTS
                if not self._busy:
                    return
                events, epoch = list(self._events), self._epoch
                self._events.clear()
                self._requests += 1
            decision = _review(kit, turn, events)
            with self._lock:
                if decision.effect and not self._closed:
                    self._challenge = (epoch, decision)
                    continue
            kit.record(_dropped(decision) if decision.effect else decision, turn, event="review")


def _dropped(challenge: Decision[Advise]) -> Decision[Advise]:
    return Decision("dropped", "state_moved_on", detail=challenge.detail, reply=challenge.reply)


def _admission(reply: Reply) -> Decision[None]:
    complexity, side_effects = reply.score("complexity").score, reply.noul("side_effects")
    if complexity >= 1.5 or side_effects >= 0.7:
        admission = "on"
    elif complexity < 0.5 and side_effects < 0.3:
        admission = "off"
    else:
        admission = "watch"
    detail = {
        "intent": reply.choice("intent").choice,
        "complexity": complexity,
        "side_effects": side_effects,
        "needs": [name for name in _CAPABILITIES if reply.noul(name) >= 0.7],
    }
    return Decision(admission, "turn_classified", detail=detail, reply=reply)


def _review(kit: Kit[Any], turn: Turn, events: list[Mapping[str, Any]]) -> Decision[Advise]:
    state = {"request": kit.request_excerpt(turn, REQUEST_CHARS), "events": events}
    try:
        reply = kit.ask(state, {"control": _REVIEW}, deadline=_DEADLINE, turn=turn)
        answer = reply.choice("control")
    except JevError as error:
        return Decision("failed", error.reason)
    detail = {"control": answer.choice, "probability": answer.probability, "events": len(events)}
    if answer.choice == "CONTINUE" or answer.probability < _SURE:
        return Decision("passed", "no_confident_disagreement", detail=detail, reply=reply)
    advice = Advise(f"A background review of your last steps suggests {answer.choice}. {_CONTROLS[answer.choice]}.")
    return Decision("advised", "jev_challenge", advice, detail, reply=reply)
