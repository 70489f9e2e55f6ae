"""One turn under all the capabilities that are switched on."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hermes_switchyard import (
    Advise,
    Block,
    Conversation,
    Decision,
    Excerpt,
    Kit,
    ToolCall,
    ToolResult,
    VerificationPassed,
)

from .attempts import Attempt
from .completion import Checks
from .hermes_warnings import hermes_has_warned
from .loops import Loops
from .stuck import Streak
from .watch import Watch

if TYPE_CHECKING:
    from .settings import Settings

_REPORTED = ("type", "goal", "hermes_decision", "choices", "criteria", "state", "evidence", "strategy", "hypothesis")
_REPORTED_CHARS = 300


class Supervision:
    def __init__(self) -> None:
        self.watch = Watch()
        self._loops = Loops()
        self._streak = Streak()
        self._advice: deque[Decision[Advise]] = deque(maxlen=1)
        self._lock = threading.Lock()  # results of parallel calls arrive together

    def release(self) -> None:
        """Let go of the tools' outputs when the turn ends."""
        with self._lock:
            self._loops = Loops()
            self._streak = Streak()

    def check(self, call: ToolCall) -> Decision[Block] | None:
        return self._loops.check(call)

    def observe(self, kit: Kit[Settings], result: ToolResult) -> None:
        call, settings = result.call, kit.settings
        if result.status == "blocked" or call.name.startswith("jev_"):
            return
        attempt, turn = Attempt(result), call.turn
        with self._lock:
            passed = [served for served in _served(turn.conversation) if served.state(Checks).observe(attempt, served)]
            advice = self._loops.observe(attempt) if settings.loop_breaker else None
            errors = self._streak.observe(attempt) if settings.cross_tool_stuck_detection else ()
        for conversation in passed:
            kit.announce(VerificationPassed(conversation))
        if settings.background_supervision:
            self.watch.observe(kit, turn, attempt)
        if errors and advice is None and not hermes_has_warned(result, calls=len(errors) - 1):
            advice = self._streak.judge(kit, turn, errors)  # outside the lock, since it may wait for Jev
        if advice:
            self._advice.append(advice)

    def take_advice(self) -> Decision[Advise] | None:
        """For the next result that can carry it: Hermes lets no plugin change those of a few tools."""
        with self._lock:
            return self._advice.pop() if self._advice else self.watch.take_challenge()

    def report(self, kit: Kit[Settings], call: ToolCall) -> Decision[Mapping[str, Any]]:
        event = {name: Excerpt(str(call.args[name]), _REPORTED_CHARS) for name in _REPORTED if name in call.args}
        hosting = kit.hosting(call.turn)
        forwarded = bool(hosting) and self.watch.report(kit, call.turn, event, explicit=True)
        why_not = "request_cap" if hosting else hosting.reason
        reason = "event_queued" if forwarded else why_not
        result = {"accepted": True, "forwarded": forwarded, "admission": self.watch.admission, "reason": reason}
        return Decision("forwarded" if forwarded else "noted", reason, result)


def _served(conversation: Conversation | None) -> Iterator[Conversation]:
    """What a script or a subagent edits and checks, it does for the conversation that started it."""
    while conversation:
        yield conversation
        conversation = conversation.parent
