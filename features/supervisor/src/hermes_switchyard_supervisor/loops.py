"""The loop breaker: the same failure again and again, and reworded repeats that bring nothing new."""

from __future__ import annotations

import re
from collections import Counter

from attrs import Factory, define

from hermes_switchyard import Advise, Block, Decision

from .steps import Step

FAILURES_TO_BLOCK = 3
IDLE_REPEATS_TO_ADVISE = 3

_MAX_REMEMBERED_LINES = 50_000
_FINGERPRINT_CHARS = 2_000  # from the end, where programs put their verdict
# Ids, times and numbers: any word with a digit in it, and temporary names, which may have none.
_VOLATILE = re.compile(r"\btmp[\w.]{6,}|\b[^\W\d]*+\d[\w-]*")
_WORD = re.compile(r"(?<![\w-])\w+")  # leaves out flags
_NEW_PLAN = (
    "This exact call has failed the same way {count} times, and will be blocked until you do something else. "
    "Read the error, then change the plan, or tell the user what is in the way."
)
_BLOCKED = (
    "Switchyard blocked this call: it keeps failing the same way and nothing has changed since. "
    "Take a different step first."
)
_NOTHING_NEW = (
    "The last few calls were near-repeats and returned nothing you had not already seen. "
    "Work with what you have, or look somewhere else."
)


@define
class Loops:
    """What one turn has tried."""

    _tried: dict[int, str] = Factory(dict)
    """How the output of each action last ended."""
    _failures: Counter[tuple[int, object, str]] = Factory(Counter)
    _blocked: set[int] = Factory(set)
    _seen_lines: set[int] = Factory(set)
    _last: Step | None = None
    _idle_repeats: int = 0
    _advised: bool = False

    def check(self, action: int) -> Decision[Block] | None:
        return Decision("blocked", "repeated_failure", Block(_BLOCKED)) if action in self._blocked else None

    def observe(self, step: Step) -> Decision[Advise] | None:
        before = self._tried.get(step.action)
        is_new = before is None
        self._tried[step.action] = step.output[-2 * _FINGERPRINT_CHARS :]
        if is_new or not step.failed:  # alternating between two known failures is not "something else"
            self._blocked.clear()
        if step.waits or _moves_on(step, before):
            self._failures.clear()  # after a change or a wait, trying again is an honest test
        elif not step.failed:
            self._failures = Counter({key: n for key, n in self._failures.items() if key[0] != step.action})
        idle = self._idle_advice(step, is_new)
        return (self._failure_advice(step) if step.failed and not step.waits else None) or idle

    def _failure_advice(self, step: Step) -> Decision[Advise] | None:
        fingerprint = (step.action, step.exit_code, masked(step.output))
        self._failures[fingerprint] += 1
        count = self._failures[fingerprint]
        if count < FAILURES_TO_BLOCK:
            return None
        self._blocked.add(step.action)
        return Decision("advised", "repeated_failure", Advise(_NEW_PLAN.format(count=count)), {"failures": count})

    def _idle_advice(self, step: Step, is_reworded: bool) -> Decision[Advise] | None:
        lines = {hash(line.strip()) for line in step.output.splitlines()}
        nothing_new = lines <= self._seen_lines
        if len(self._seen_lines) < _MAX_REMEMBERED_LINES:
            self._seen_lines |= lines
        last, self._last = self._last, step
        # The very same call again may be a poll or a re-read. The very same search is neither.
        repeat = last is not None and (is_reworded or step.searches) and _same_aim(last, step)
        self._idle_repeats = self._idle_repeats + 1 if repeat and nothing_new and not step.waits else 0
        if self._idle_repeats < IDLE_REPEATS_TO_ADVISE or self._advised:
            return None
        self._advised = True
        return Decision("advised", "nothing_new", Advise(_NOTHING_NEW), {"repeats": self._idle_repeats})


def masked(output: str) -> str:
    return _VOLATILE.sub("#", output[-2 * _FINGERPRINT_CHARS :])[-_FINGERPRINT_CHARS:]


def _moves_on(step: Step, output_before: str | None) -> bool:
    """A command that was run before can change things again, as `git pull` does. The same edit cannot."""
    if step.failed or step.only_looks:
        return False
    return output_before is None or (step.tool == "terminal" and masked(output_before) != masked(step.output))


def _same_aim(earlier: Step, step: Step) -> bool:
    if earlier.tool != step.tool or step.kind == "write":
        return False
    if not step.searches:
        return step.tool == "terminal" and bool(step.output) and _same_command(earlier, step)
    before, now = (set(_WORD.findall(each.core.lower())) for each in (earlier, step))
    # Searches for different things all come back empty alike, so empty results need closer wording.
    return len(before & now) >= (0.3 if step.output else 1.0) * min(len(before), len(now))


def _same_command(earlier: Step, step: Step) -> bool:
    """After a failure, other flags or another spelling of the program are the same attempt too."""
    if step.core.split() == earlier.core.split():
        return True
    before, now = (_WORD.findall(each.core.partition(" ")[2]) for each in (earlier, step))
    return step.failed and earlier.failed and bool(now) and before == now
