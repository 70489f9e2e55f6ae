"""Put a step to Jev through the kernel, under the run's clock."""

from __future__ import annotations

from typing import Any

from attrs import frozen

from hermes_switchyard import JevError, Kit, Reply, Screen, Turn

from .clock import Clock
from .errors import RunError
from .journal import Journal
from .questions import Request
from .view import Move

_REQUEST_SECONDS = 15.0


@frozen
class Jev:
    kit: Kit[Any]
    turn: Turn
    clock: Clock
    journal: Journal

    def redact(self, text: str) -> str:
        return self.kit.redact(text)

    def choose(self, request: Request, confidence: float) -> Move:
        screen = self.kit.service(Screen)
        if screen and (findings := screen.findings(request.page_words)):
            raise RunError("retrieved_instruction_screen", findings[0], "blocked")
        try:
            return request.read(self._ask(request), confidence)
        except JevError as error:
            self.clock.check()
            raise RunError("operation_selection", error.reason) from None

    def _ask(self, request: Request) -> Reply:
        seconds = min(_REQUEST_SECONDS, self.clock.remaining)

        def ask() -> Reply | JevError:
            try:
                # A sign-in page speaks of passwords throughout, and no step needs a password's value.
                return self.kit.ask(
                    request.state, request.questions, deadline=seconds, turn=self.turn, mask_doubts=True
                )
            except JevError as error:
                return error

        self.journal.attempted_requests += 1
        reply = self.clock.result(self.kit.background(ask))  # on another thread, so that an interrupt is heard
        if not isinstance(reply, Reply):
            raise reply or JevError("plugin_error")
        self.journal.replies.append(reply)
        self.journal.jev_ms += reply.latency_ms
        self.clock.check()
        return reply
