"""The moves on offer for a view: what is permitted, cut down to what one request can carry."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from hermes_switchyard.text.ranking import BM25
from hermes_switchyard.text.scripts import is_unspaced

from . import guard
from .condition import fold
from .task import Task
from .view import Control, Move, Surface, View

MAX_CONTROLS = 80
_MAX_BY_GOAL = 24
_MAX_FIELDS = 24
_POINTER = ("CLICK", "DOUBLE_CLICK", "RIGHT_CLICK", "MIDDLE_CLICK")
_PRESSING_KEYS = {"SUBMIT", "SPACE"}


def offer(task: Task, view: View, surface: Surface, spent: Collection[object] = ()) -> list[Move]:
    """Moves, the likeliest to matter first. `spent` holds the identities of those that did nothing here."""
    by_kind: dict[str, list[Control]] = {"field": [], "scroll": [], "press": [], "option": []}
    for control in sorted(view.controls, key=lambda control: control.distance):
        by_kind[control.kind].append(control)
    pressable = (
        control
        for control in _by_relevance(task, by_kind["press"] + by_kind["option"])
        if guard.may_press(control) and (not control.url or surface.reachable(control.url))
    )
    moves = chain(
        _typing(task, [field for field in by_kind["field"] if guard.may_type(field)]),
        chain.from_iterable(map(_scrolling, by_kind["scroll"][:6])),
        _hotkeys(task, view),
        [Move("GO_BACK")] * view.can_go_back,
        chain.from_iterable(map(_pressing, islice(pressable, MAX_CONTROLS))),
    )
    return [move for move in moves if move.operation in surface.operations and move.identity not in spent]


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


def _typing(task: Task, fields: Sequence[Control]) -> Iterator[Move]:
    entries = list(islice(_entries(task, fields), 2 * _MAX_FIELDS))
    yield from entries
    for field in fields[:_MAX_FIELDS]:
        if field.value and "multiline" not in field.state and guard.may_submit(field):
            yield Move("PRESS_ENTER", field)
        # A click may open a field's picker. Before typing it would only be a wasted step.
        if not any(entry.control is field for entry in entries):
            yield from _pressing(field)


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


def _hotkeys(task: Task, view: View) -> list[Move]:
    # These keys press whichever control has the focus, and the driver does not say which that is.
    unsafe = not _PRESSING_KEYS.isdisjoint(task.hotkeys) and any(
        not (guard.may_type(control) if control.kind == "field" else guard.may_press(control))
        for control in view.controls
    )
    return [Move("HOTKEY", None, key) for key in task.hotkeys if not (unsafe and key in _PRESSING_KEYS)]
