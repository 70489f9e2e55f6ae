"""The one policy for both surfaces: look, choose, act, look again."""

from __future__ import annotations

import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from attrs import Factory, define, field

from .clock import Clock
from .errors import HeldError, RefusedError, RunError, StaleTargetError
from .guard import steps
from .guard.concerns import Reason
from .hosted import Jev
from .journal import Action, Journal, effect_of
from .masking import Masker
from .moves import Offer, submission
from .plans import PlannedStep
from .questions import compose
from .task import Task
from .view import Move, Surface, View

# How long, in seconds, to keep looking for something that has not shown yet.
CONTROLS_PATIENCE = 3.0
EFFECT_PATIENCE = 1.0
WAIT_PATIENCE = 5.0
BUSY_PATIENCE = 30.0

_MAX_FRUITLESS = 2
_MAX_REVISITS = 4


class Completion(NamedTuple):
    source: str
    verified: bool = False


@define
class Loop:
    task: Task
    surface: Surface
    jev: Jev
    clock: Clock
    journal: Journal
    mask: Masker
    plan: deque[PlannedStep] = Factory(deque)

    _view: View = field(init=False, factory=View)
    _spent: dict[int, set[object]] = field(init=False, factory=lambda: defaultdict(set))
    """For each view seen, the moves that did nothing there."""
    _submitted: set[object] = field(init=False, factory=set)
    _fruitless: int = field(init=False, default=0)
    _revisits: int = field(init=False, default=0)
    _was_unmet: bool = field(init=False, default=False)
    _looked_twice: bool = field(init=False, default=False)

    def run(self) -> Completion:
        """Drive until the goal may be met. Any other end is a `RunError`."""
        completion = self._drive()
        self.surface.finish()
        return completion

    def _drive(self) -> Completion:
        try:
            self._look()
            for step in range(1, self.task.max_steps + 1):
                if completion := self._step(step):
                    return completion
            raise RunError("step_limit", "max_steps_reached")
        except RunError as error:
            if _is_undecided(error) and self._condition_came_true():
                return Completion("local_predicate")
            raise

    def _step(self, step: int) -> Completion | None:
        started = self.clock.elapsed_ms - self.journal.jev_ms
        moves = self._moves()
        replayed = self._replay(moves)
        move = replayed or self._decide(moves)
        if move.operation == "BLOCKED" and self._more_is_drawn():
            return None
        self.journal.plan.append(PlannedStep.of(self._view, move))
        if move.operation == "DONE":
            return self._finish("plan_cache" if replayed else "provider_decision")
        if move.operation == "BLOCKED":
            raise self._dead_end("operation_selection", "no_way_forward")
        if move.operation == "HAND_BACK":
            raise _handed_back(self.journal) or RunError("consequence", "jev_advised_stop", "blocked")
        if not replayed and self._condition_came_true():
            return Completion("local_predicate")
        action = Action(step, move.operation, self.mask(move.label))
        self._perform(move, action)
        action.own_ms = self.clock.elapsed_ms - self.journal.jev_ms - started
        return None

    def _moves(self) -> list[Move]:
        self._look_until(lambda: bool(self._view.controls or self.journal.condition_met), CONTROLS_PATIENCE)
        view, spent = self._view, self._spent[self._view.signature]
        offer = Offer(self.task, view, self.surface, self._submitted)
        moves = offer.moves(spent)
        self.journal.withheld = offer.withheld
        has_choices = bool(moves and (view.controls or view.text))
        # With no table the only question left is whether the work is done, and only once there is evidence.
        shows_an_outcome = bool(self.journal.actions and view.text) and not self._fruitless
        if not (has_choices or shows_an_outcome or self.journal.condition_met):
            raise self._dead_end("capture", "no_usable_controls")
        if view.may_change and Move("WAIT").identity not in spent:
            moves.append(Move("WAIT"))
        if self._acted_enough():
            moves.append(Move("DONE"))
        return [*moves, Move("BLOCKED"), Move("HAND_BACK")]

    def _dead_end(self, phase: str, reason: str) -> RunError:
        if handed_back := _handed_back(self.journal):
            return handed_back
        if self._fruitless:
            return self._stall()
        if phase == "operation_selection" and self.task.inputs and not self.journal.has_typed:
            return RunError("text_input_resolution", "text_inputs_unused", "blocked")
        return RunError(phase, reason, "blocked")

    def _more_is_drawn(self) -> bool:
        """Jev may have judged a page that was not finished. Checked once between effects, as some never finish."""
        if self._looked_twice:
            return False
        self._looked_twice = True
        judged = {control.name for control in self._view.controls}

        def drawn() -> bool:
            return any(control.name not in judged for control in self._view.controls)

        self._look()
        self._look_until(drawn, patience=0)
        return drawn()

    def _replay(self, moves: Sequence[Move]) -> Move | None:
        move = self.plan.popleft().match(self._view, moves) if self.plan else None
        if move:
            self.journal.plan_hits += 1
        else:
            self.plan.clear()
        return move

    def _decide(self, moves: Sequence[Move]) -> Move:
        request = compose(self.task, self._view, moves, self.journal.recent_steps(), self.mask, self.jev.redact)
        return self.jev.choose(request, self.surface.confidence)

    def _perform(self, move: Move, action: Action) -> None:
        before = self._view
        value = dict(self.task.inputs).get(move.argument, "")
        if move.operation == "WAIT":
            self.journal.actions.append(action)
            self._look_until(lambda: self._view.signature != before.signature, WAIT_PATIENCE)
        elif self._dispatch(move, value, action) or self._dispatch(self._double_of(move, before), value, action):
            self._look()
            self._look_until(lambda: not self._view.busy, BUSY_PATIENCE)
            self._look_until(lambda: _has_reacted(before, self._view), EFFECT_PATIENCE)
            self._note_submission(move, before)
        else:
            self.journal.plan.pop()
            self.plan.clear()
            self._count_fruitless(before, move, RunError("stale_target", "stale_target"))
            return
        action.effect_status = effect_of(move, value, before, self._view)
        if not action.effect_observed:
            self.journal.plan.pop()
            self._count_fruitless(before, move, self._stall())
            return
        self._fruitless, self._looked_twice = 0, False
        self._revisits = self._revisits + 1 if self._view.signature in self._spent else 0
        if self._revisits >= _MAX_REVISITS and self._acted_enough():
            raise RunError("no_progress", "revisited_state")

    def _dispatch(self, move: Move | None, value: str, action: Action) -> bool:
        if move is None:
            return False
        self.journal.actions.append(action)  # first, so that a crash or an interrupt cannot lose it
        try:
            self.surface.act(move, value)
        except (StaleTargetError, RefusedError) as error:
            self.journal.actions.pop()
            if isinstance(error, RefusedError):
                raise
            self._look()
            return False
        return True

    def _note_submission(self, move: Move, chosen_on: View) -> None:
        if not (move.control and self._view.wrote):
            return
        button = steps.pressed_by(move)
        if button and button.role != "link" and not steps.only_asks_for_more(button):
            self._submitted.add(submission(button, chosen_on))

    def _double_of(self, move: Move, chosen_on: View) -> Move | None:
        """The same move on the latest view, if its target was only redrawn. That needs no new decision."""
        moves = Offer(self.task, self._view, self.surface, self._submitted).moves()
        double = PlannedStep.of(chosen_on, move).match(self._view, moves)
        if double and double.control and move.control and double.control.state == move.control.state:
            return double
        return None

    def _count_fruitless(self, view: View, move: Move, stall: RunError) -> None:
        """Take the move off that view's table, so that Jev is never asked the same thing twice."""
        self._spent[view.signature].add(move.identity)
        self._fruitless += 1
        if self._fruitless >= _MAX_FRUITLESS and self._acted_enough():
            raise stall

    def _finish(self, source: str) -> Completion:
        if self.task.condition:
            self._look()
            self._look_until(lambda: bool(self.journal.condition_met), EFFECT_PATIENCE)
        return Completion(source, verified=bool(self.journal.condition_met))

    def _look(self) -> None:
        self.clock.check()
        self._view = self.journal.view = self.surface.look()
        if not self.journal.has_typed:
            self.mask.spare(row.name for row in self._view.controls if row.kind == "field" or "button" in row.role)
        if self.task.condition:
            self.journal.condition_met = self.task.condition.holds(self._view)
            self._was_unmet |= not self.journal.condition_met

    def _look_until(self, ready: Callable[[], bool], patience: float) -> None:
        started = time.monotonic()
        while not ready() and self._view.may_change:
            limit = max(patience, WAIT_PATIENCE) if self._view.working else patience
            if time.monotonic() - started >= limit:
                return
            self.surface.wait()
            self._look()

    def _acted_enough(self) -> bool:
        return sum(action.operation != "WAIT" for action in self.journal.actions) >= self.task.min_actions

    def _condition_came_true(self) -> bool:
        """One that held from the start shows nothing about the work."""
        return bool(self.journal.condition_met) and self._was_unmet and self._acted_enough()

    @staticmethod
    def _stall() -> RunError:
        return RunError("no_progress", "no_observed_effect")


def _is_undecided(error: RunError) -> bool:
    """The run found no next step, which is no failure if the goal is already met."""
    if isinstance(error, HeldError):
        return False
    return error.status == "abstained" or error.phase in {"operation_selection", "step_limit", "consequence"}


def _has_reacted(before: View, after: View) -> bool:
    """Something changed, and not merely a menu that says it is open while it has nothing to show."""
    opened_a_menu = _open_menus(after) > _open_menus(before)
    shows_more = len(after.controls) > len(before.controls) or after.text != before.text
    if opened_a_menu and not shows_more:
        return False
    return after.signature != before.signature


def _open_menus(view: View) -> int:
    return sum("expanded" in row.state for row in view.controls)


def _handed_back(journal: Journal) -> RunError | None:
    """Nearly every page has a way to log in, so that alone does not explain a dead end."""
    for concern in journal.withheld.values():
        if concern.reason not in {Reason.WOULD_SIGN_IN, Reason.WOULD_MOVE_FILE}:
            return RunError("consequence", concern.reason, "blocked")
    return None
