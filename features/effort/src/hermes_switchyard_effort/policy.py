"""Choosing the level of one request, from the turn's verdict, what its tools have done, and the cache."""

from __future__ import annotations

from typing import NamedTuple

from attrs import Factory, define

from hermes_switchyard import ToolCall, ToolKind
from hermes_switchyard.shell import parse

from .costs import Stake, cheapest, midway
from .dial import Dial, rank
from .verdict import Need, Verdict

_READS_BEFORE_A_STEP = 3
_EASE_FOR_A_STEP = 0.5
_SET_UP_THE_SHELL = ("export", "unset", "source", ".")


class Choice(NamedTuple):
    level: str
    reason: str


@define
class Progress:
    """What the turn and its tool calls have done, round by round."""

    failed: bool = False
    wrote: bool = False
    just_failed: bool = False
    reading_rounds: int = 0
    thought: float = 0
    """Thinking tokens so far, as they would have been at the cap."""
    _calls: list[tuple[ToolKind, bool]] = Factory(list)

    def note(self, call: ToolCall, *, failed: bool) -> None:
        kind = "write" if call.name == "terminal" and not self.wrote and _writes(call) else call.kind
        self._calls.append((kind, failed))  # parallel calls arrive on several threads

    def end_round(self) -> None:
        calls, self._calls = self._calls, []
        if calls:
            kinds = {kind for kind, _ in calls}
            self.just_failed = any(failed for _, failed in calls)
            self.failed |= self.just_failed
            self.wrote |= "write" in kinds
            self.reading_rounds = self.reading_rounds + 1 if kinds == {"read"} else 0


def _writes(call: ToolCall) -> bool:
    steps = parse(str(call.args.get("command", ""))).steps
    return any(step.effect == "changes" and (step.writes or step.program not in _SET_UP_THE_SHELL) for step in steps)


def choose(verdict: Verdict, progress: Progress, dial: Dial, stake: Stake, *, steps: bool, may_raise: bool) -> Choice:
    if progress.just_failed and may_raise and dial.above:
        return Choice(dial.above[0], "raised_after_tool_failure")
    if not dial.below:
        return Choice(dial.cap, "no_room")
    if progress.failed:
        return Choice(dial.cap, "kept_requested_after_tool_failure")
    if progress.wrote:
        return Choice(dial.cap, "kept_requested_after_write")
    if verdict.need != "keep":
        return lower(dial, verdict.need, verdict.reason, stake)
    browsing = verdict.reason == "kept_requested_unsure" and verdict.ease >= _EASE_FOR_A_STEP
    if steps and browsing and progress.reading_rounds >= _READS_BEFORE_A_STEP:
        level = cheapest(dial.below[-1:], dial.cap, "medium", midway(stake, progress.thought, dial.cap))
        return Choice(level, verdict.reason if level == dial.cap else "local_step")
    return Choice(dial.cap, verdict.reason)


def lower(dial: Dial, need: Need, reason: str, stake: Stake) -> Choice:
    enough = [level for level in dial.below if rank(level) >= rank(need)]
    if not enough:
        return Choice(dial.cap, "no_room")
    level = cheapest(enough, dial.cap, need, stake)
    return Choice(level, "kept_requested_cache_cost" if level == dial.cap else reason)
