"""Verified runs, kept in memory for a few minutes so that a repeat needs no decisions."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from .task import Task
from .view import Move, View

_CAPACITY = 32
_LIFETIME_SECONDS = 300


class PlannedStep(NamedTuple):
    """A move with what must still be true to repeat it."""

    place: object
    move: object

    @classmethod
    def of(cls, view: View, move: Move) -> PlannedStep:
        # Jev's done was about everything on the page, so it carries over only to the very same page.
        return cls(view.signature if move.operation == "DONE" else (view.url, view.title), move.identity)

    def match(self, view: View, moves: Sequence[Move]) -> Move | None:
        matches = [move for move in moves if PlannedStep.of(view, move) == self]
        return matches[0] if len(matches) == 1 else None


class PlanCache:
    def __init__(self, _kit: object = None) -> None:
        self._plans: dict[Task, tuple[float, Sequence[PlannedStep]]] = {}
        self._lock = threading.Lock()

    def get(self, task: Task) -> Sequence[PlannedStep]:
        with self._lock:
            expires, plan = self._plans.get(task, (0.0, ()))
        return plan if time.monotonic() < expires else ()

    def keep(self, task: Task, plan: Sequence[PlannedStep]) -> None:
        """An empty plan forgets the task."""
        with self._lock:
            self._plans.pop(task, None)
            if plan:
                self._plans[task] = time.monotonic() + _LIFETIME_SECONDS, plan
            if len(self._plans) > _CAPACITY:
                del self._plans[next(iter(self._plans))]
