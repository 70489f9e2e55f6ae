"""The loop breaker. A loop is the same outcome again and again with nothing gained, whatever edits come between."""

from __future__ import annotations

from collections.abc import Hashable

from attrs import Factory, define

from hermes_switchyard import Advise, Block, Decision, ToolCall

from . import outputs
from .attempts import Attempt, action_of
from .hermes_warnings import hermes_has_warned

ROUNDS_TO_ADVISE = 5
IDLE_ROUNDS_TO_ADVISE = 4
"""With nothing changed between them."""
FAILURES_TO_BLOCK = 3
"""Of the very same call, with nothing changed between them."""

_MAX_REMEMBERED = 50_000
_WEB_SEARCHES = "web searches"
_ADVICE = {
    "repeated_failure": "This has failed the same way {rounds} times. "
    "Read the error, then change the plan, or tell the user what is in the way.",
    "same_outcome": "This has given the same result {rounds} times, whatever you changed in between. "
    "If it is not the result you want, check that the code you edit is the code that runs, and question your "
    "diagnosis before the next edit. Or tell the user what is in the way.",
    "nothing_new": "This has returned the same thing {rounds} times. Work with what you have, or look somewhere else.",
}
_BLOCKED = (
    "Switchyard blocked this call: it keeps failing the same way and nothing has changed since. "
    "Take a different step first."
)


@define
class _Rut:
    """One outcome of one aim, and how often it has come back."""

    failed: bool
    position: int = 0
    """Of its latest round, among the turn's calls."""
    rounds: int = 0
    idle_rounds: int = 0
    """The latest rounds with no change between them."""
    identical_rounds: int = 0
    """Those of them in which the call and the output were the very same."""
    wording: int = 0
    quiet_until: int = 0

    def count(self, attempt: Attempt, *, after_change: bool) -> None:
        wording = hash((attempt.action, outputs.without_times(attempt.output))) if self.failed else 0
        if after_change:
            self.idle_rounds = 0
        if after_change or wording != self.wording:
            self.identical_rounds = 0
        self.wording = wording
        self.rounds += 1
        self.idle_rounds += 1
        self.identical_rounds += 1

    @property
    def is_futile(self) -> bool:
        return self.failed and self.identical_rounds >= FAILURES_TO_BLOCK

    def reason_to_advise(self, attempt: Attempt) -> str | None:
        if self.rounds < self.quiet_until:
            return None
        is_idle = self.idle_rounds >= IDLE_ROUNDS_TO_ADVISE
        if self.failed and (is_idle or self.is_futile):
            return "repeated_failure"
        if attempt.searches and is_idle:
            return "nothing_new"
        if self.rounds < ROUNDS_TO_ADVISE:
            return None
        return "nothing_new" if is_idle else "same_outcome"


@define
class Loops:
    """What one turn has tried."""

    _position: int = 0
    _changed_at: int = 0
    _waited_at: int = 0
    _tried_at: dict[int, int] = Factory(dict)
    """By action."""
    _effects: set[tuple[int, outputs.Outcome]] = Factory(set)
    """Each action that may have changed something, with its outcome."""
    _ruts: dict[Hashable, dict[Hashable, _Rut]] = Factory(dict)
    """By aim, then by outcome."""
    _web_lines: set[int] = Factory(set)
    _blocked: set[int] = Factory(set)

    def check(self, call: ToolCall) -> Decision[Block] | None:
        is_blocked = self._blocked and action_of(call) in self._blocked
        return Decision("blocked", "repeated_failure", Block(_BLOCKED)) if is_blocked else None

    def observe(self, attempt: Attempt) -> Decision[Advise] | None:
        self._position += 1
        is_new = attempt.action not in self._tried_at
        if is_new or not attempt.failed:  # alternating between two known failures is not a different step
            self._blocked.clear()
        if attempt.waits:
            self._waited_at = self._position
        if not attempt.failed:
            self._forget_failures(attempt.aim)
        changed = self._note_effect(attempt)
        advice = self._count(attempt, includes_edit=changed and attempt.changes) if _can_loop(attempt) else None
        if changed:
            self._changed_at = self._position
        self._tried_at[attempt.action] = self._position
        return advice

    def _note_effect(self, attempt: Attempt) -> bool:
        """Whether it may have changed something. The same call with the same outcome as before has not."""
        only_checks = bool(attempt.verdicts) and not attempt.changes
        if attempt.only_looks or only_checks or (attempt.failed and not attempt.changes):
            return False
        effect = attempt.action, attempt.outcome
        if effect in self._effects:
            return False
        self._effects.add(effect)
        nothing_else_changed = self._tried_at.get(attempt.action, -1) >= self._changed_at
        if nothing_else_changed:  # it moves on by itself, as `git bisect bad` does, so the work advances
            self._ruts.clear()
        return True

    def _forget_failures(self, aim: Hashable) -> None:
        if outcomes := self._ruts.get(aim):
            self._ruts[aim] = {outcome: rut for outcome, rut in outcomes.items() if not rut.failed}

    def _count(self, attempt: Attempt, *, includes_edit: bool) -> Decision[Advise] | None:
        rut = self._rut_of(attempt)
        previous, rut.position = rut.position, self._position
        after_change = includes_edit or self._changed_at > previous
        after_wait = self._waited_at > previous and not outputs.shows_lasting_fault(attempt.output)
        if previous and after_wait and not after_change:  # a poll
            rut.idle_rounds = rut.identical_rounds = 0
            return None
        if after_change and _confirms_changes(attempt):
            rut.rounds = rut.quiet_until = 0
        rut.count(attempt, after_change=after_change)
        if rut.is_futile and _is_safe_to_block(attempt):
            self._blocked.add(attempt.action)
        reason = rut.reason_to_advise(attempt)
        if reason is None:
            return None
        detail = {"rounds": rut.rounds}
        if hermes_has_warned(attempt.result, calls=self._position - previous):
            return Decision("passed", "hermes_warned", detail=detail)
        self._fall_quiet()
        return Decision("advised", reason, Advise(_ADVICE[reason].format(rounds=rut.rounds)), detail)

    def _rut_of(self, attempt: Attempt) -> _Rut:
        aim: Hashable
        outcome: Hashable
        if "web_search" in attempt.call.name and attempt.output and not attempt.failed:
            aim, outcome = _WEB_SEARCHES, 0  # however they are worded, and in whatever order the pages come
            self._note_pages(attempt.output)
        elif attempt.failed or attempt.searches or attempt.changes:
            aim, outcome = attempt.aim, attempt.outcome
        else:  # with other flags, a command that succeeds has done another job
            aim, outcome = attempt.action, attempt.outcome
        return self._ruts.setdefault(aim, {}).setdefault(outcome, _Rut(attempt.failed))

    def _note_pages(self, output: str) -> None:
        lines = {hash(line) for line in output.splitlines()}
        if not lines <= self._web_lines:
            self._ruts.pop(_WEB_SEARCHES, None)
        if len(self._web_lines) < _MAX_REMEMBERED:
            self._web_lines |= lines

    def _fall_quiet(self) -> None:
        """One note serves for all the calls of a cycle, until as many rounds have gone by again."""
        for outcomes in self._ruts.values():
            for rut in outcomes.values():
                if rut.rounds >= FAILURES_TO_BLOCK - 1:
                    rut.quiet_until = rut.rounds + ROUNDS_TO_ADVISE


def _can_loop(attempt: Attempt) -> bool:
    """False where the same result is what healthy work gives: an edit, a passing check, a job that is done."""
    if attempt.failed or attempt.searches:
        return True
    if attempt.in_background or not attempt.output:
        return False
    if attempt.probes:
        return outputs.shows_trouble(attempt.output)
    if attempt.runs_code:
        return not outputs.reports_work_done(attempt.output)
    return bool(attempt.steps) and attempt.only_looks and not attempt.verdicts  # Hermes guards its own reading tools


def _confirms_changes(attempt: Attempt) -> bool:
    """Looking again after a change is how one sees that all is well. A search that finds the same lines is not."""
    finds_the_same = attempt.searches and bool(attempt.output)
    return attempt.only_looks and not (attempt.failed or attempt.probes or finds_the_same)


def _is_safe_to_block(attempt: Attempt) -> bool:
    """Not if the call may be getting somewhere unseen, or time may cure it."""
    if attempt.changes or attempt.probes or attempt.waits or not attempt.output:
        return False
    return not outputs.shows_passing_fault(attempt.output)
