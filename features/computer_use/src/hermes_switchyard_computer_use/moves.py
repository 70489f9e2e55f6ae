"""The moves on offer for a view: what is permitted, cut down to what one request can carry."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from attrs import Factory, define

from hermes_switchyard.text.ranking import BM25
from hermes_switchyard.text.scripts import is_unspaced

from .condition import fold
from .guard import names, steps
from .guard.concerns import Concern, Reason
from .task import Task
from .view import Control, Move, Surface, View

MAX_CONTROLS = 80
_MAX_BY_GOAL = 24
_MAX_FIELDS = 24
_POINTER = ("CLICK", "DOUBLE_CLICK", "RIGHT_CLICK", "MIDDLE_CLICK")
_PRESSING_KEYS = {"SUBMIT", "SPACE"}


@define
class Offer:
    """The moves for one view, and the controls that were kept out of them."""

    task: Task
    view: View
    surface: Surface
    submitted: Collection[object] = ()
    """The `submission` of each move of this run that sent something."""
    withheld: dict[str, Concern] = Factory(dict)
    """By the control's name, the likeliest to matter first. Filled by `moves`."""

    def moves(self, spent: Collection[object] = ()) -> list[Move]:
        """The likeliest to matter first. `spent` holds the identities of those that did nothing here."""
        by_kind: dict[str, list[Control]] = {"field": [], "scroll": [], "press": [], "option": []}
        for control in sorted(self.view.controls, key=lambda control: control.distance):
            by_kind[control.kind].append(control)
        ranked = _by_relevance(self.task, by_kind["press"] + by_kind["option"])
        pressable = list(islice(filter(self._may_press, filter(self._is_reachable, ranked)), MAX_CONTROLS))
        moves = chain(
            self._typing(list(filter(names.may_type, by_kind["field"]))),
            chain.from_iterable(map(_scrolling, by_kind["scroll"][:6])),
            self._hotkeys(),
            [Move("GO_BACK")] * self.view.can_go_back,
            chain.from_iterable(map(_pressing, pressable)),
        )
        return [move for move in moves if move.operation in self.surface.operations and move.identity not in spent]

    def _is_reachable(self, control: Control) -> bool:
        return not control.url or self.surface.reachable(control.url)

    def _may_press(self, control: Control) -> bool:
        concern = steps.objection(control, sees_requests=self.surface.sees_requests)
        if not concern and self.submitted and submission(control, self.view) in self.submitted:
            concern = Concern(Reason.ALREADY_SUBMITTED)
        if concern:
            self.withheld.setdefault(control.name or control.context, concern)
        return concern is None

    def _typing(self, fields: Sequence[Control]) -> Iterator[Move]:
        entries = list(islice(_entries(self.task, fields), 2 * _MAX_FIELDS))
        yield from entries
        has_enter = "PRESS_ENTER" in self.surface.operations
        for field in fields[:_MAX_FIELDS]:
            if has_enter and field.value and "multiline" not in field.state and self._may_press(steps.button_of(field)):
                yield Move("PRESS_ENTER", field)
            # A click may open a field's picker. Before typing it would only be a wasted step.
            if not any(entry.control is field for entry in entries):
                yield from _pressing(field)

    def _hotkeys(self) -> list[Move]:
        keys = self.task.hotkeys
        # These keys press whichever control has the focus, and the driver does not say which that is.
        if not _PRESSING_KEYS.isdisjoint(keys) and not all(map(self._may_use, self.view.controls)):
            keys = tuple(key for key in keys if key not in _PRESSING_KEYS)
        return [Move("HOTKEY", None, key) for key in keys]

    def _may_use(self, control: Control) -> bool:
        return names.may_type(control) if control.kind == "field" else self._may_press(control)


def submission(button: Control, view: View) -> object:
    """The same button with the same entries, also on a later page. Enter in a field counts as its button."""
    entries = [row.value for row in view.controls if row.kind == "field"]
    choices = [row.name for row in view.controls if re.search(r"\b(?:checked|selected)", row.state)]
    return button.name, button.context, button.url or view.url, *entries, *choices


def _by_relevance(task: Task, nearest_first: Sequence[Control]) -> Sequence[Control]:
    """Controls that share words with the goal, wherever they are, then the nearest."""
    if len(nearest_first) <= _MAX_BY_GOAL:
        return nearest_first
    index = BM25(f"{control.name} {control.context}" for control in nearest_first)
    best = dict(index.top(" ".join([task.goal, *task.values]), _MAX_BY_GOAL))
    rest = (control for at, control in enumerate(nearest_first) if at not in best)
    return [*(nearest_first[at] for at in best), *rest]


def _pressing(control: Control) -> list[Move]:
    if control.kind == "option":
        return [Move("SELECT", control)]
    return [Move(operation, control) for operation in (*_POINTER, *["HOVER"] * ("has menu" in control.state))]


def _scrolling(region: Control) -> Iterator[Move]:
    if "bottom" not in region.state:
        yield Move("SCROLL_DOWN", region)
    if "top" not in region.state:
        yield Move("SCROLL_UP", region)
    yield from (Move("SCROLL_LEFT", region), Move("SCROLL_RIGHT", region))


def _entries(task: Task, fields: Sequence[Control]) -> Iterator[Move]:
    """A value goes to the fields its label names, else to those whose name holds it, else to nameless ones."""
    exact = {label: [field for field in fields if _is_named(field, label)] for label, _ in task.inputs}
    taken = {field.ref for named in exact.values() for field in named}
    free = [field for field in fields if field.ref not in taken]
    for label, value in task.inputs:
        candidates = (
            exact[label]
            or [field for field in free if _holds(field.name, label)]
            or [field for field in free if not field.name and field.value not in filter(None, task.values)]
        )
        yield from (Move("TYPE_TEXT", field, label) for field in candidates if field.value != value)


def _is_named(field: Control, label: str) -> bool:
    return _bare(label) in (_bare(name) for name in (field.name, *field.aliases) if name)


def _holds(name: str, label: str) -> bool:
    edge = "" if is_unspaced(label) else " "
    return f"{edge}{_bare(label)}{edge}" in f" {_bare(name)} "


def _bare(label: str) -> str:
    """A label without its colon, asterisk or other punctuation."""
    # Not `\w`, which would drop the vowel signs that tell Indic and Thai words apart.
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in fold(label))
    return " ".join("".join(kept).split()) or label
