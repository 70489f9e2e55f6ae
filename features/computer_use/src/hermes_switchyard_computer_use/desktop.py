"""A desktop window as a surface, through Hermes's `computer_use` tool."""

from __future__ import annotations

import json
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from attrs import evolve

from .clock import Clock
from .errors import RefusedError, RunError, StaleTargetError
from .guard.steps import objection
from .schema import HOTKEYS
from .view import Control, Move, Place, View

Dispatch = Callable[[str, dict[str, Any]], Any]

_POLL_SECONDS = 0.1  # the driver has no change events
_WINDOW = Control(-1, "scroll", "window", "")
_FIELD_ROLE = r"(?i)^(?:text|edit|entry|document text|spin ?button)$|text ?(?:field|area|box)|search ?field|password"
_UNREAD_ROLE = r"(?i)password|secure|terminal"
_BUTTON_ROLE = r"(?i)^(?:push ?)?button$"
_TEXT_ROLE = r"(?i)label|static|heading|alert|paragraph"
_CHOICE_ROLE = r"(?i)radio|list|cell|row|combo|pop ?up|slider|tab|menu|toggle"
_DIALOG_BUTTONS = 6  # with those of the title bar
_DIALOG_ELEMENTS = 24
# Hermes has one driver per process, which acts on whichever window was captured last.
_driver = threading.Lock()


@contextmanager
def open_window(app: str, values: Sequence[str], dispatch: Dispatch, clock: Clock) -> Iterator[Window]:
    while not _driver.acquire(timeout=_POLL_SECONDS):
        clock.check()
    try:
        yield Window(app, values, dispatch)
    finally:
        _driver.release()


class Window:
    operations = frozenset(
        {"CLICK", "DOUBLE_CLICK", "RIGHT_CLICK", "MIDDLE_CLICK", "TYPE_TEXT", "HOTKEY"}
        | {"SCROLL_UP", "SCROLL_DOWN", "SCROLL_LEFT", "SCROLL_RIGHT"}
    )
    confidence = 0.8  # higher than in the browser: the user's desktop is not thrown away afterwards
    sees_requests = False

    def __init__(self, app: str, values: Sequence[str], dispatch: Dispatch) -> None:
        self._app, self._values, self._dispatch = app, values, dispatch
        self._found = ""
        self._view = View()
        self._entered: dict[tuple[object, ...], str] = {}
        """Hermes does not report what a labelled field holds, so this is what the driver said it had set."""

    def facts(self) -> Mapping[str, object]:
        return {"backend": "cua_driver", "session_mode": "existing_desktop"}

    def reachable(self, url: str) -> bool:
        return False

    def wait(self) -> None:
        time.sleep(_POLL_SECONDS)

    def finish(self) -> None:
        """The app stays open, so it loses nothing."""

    def look(self) -> View:
        capture = self._call("capture", action="capture", mode="ax", app=self._app, max_elements=1000)
        app = capture.get("app") or ""
        self._found = self._found or app
        if not self._found:
            raise RunError("capture", "window_not_found")
        if app != self._found:  # once the app has closed, its name may match part of another's
            self._view = View(text="The application's window has closed.", may_change=False)
            return self._view
        title = capture.get("window_title") or self._title(app)
        elements = capture.get("elements", ())
        view = read_window(title, elements, self._values)
        controls = [row._replace(value=self._entered.get((title, row.identity), row.value)) for row in view.controls]
        self._view = evolve(view, controls=controls)
        return self._view

    def act(self, move: Move, value: str) -> None:
        result = self._send(move, value)
        if result.get("code") == "background_unavailable":  # nothing was delivered, and `_send` looks again
            result = self._send(move, value, delivery_mode="foreground")
        if "unknown argument" in str(result.get("message")):
            raise RefusedError("action", "desktop_driver_incompatible", hint=_INCOMPATIBLE)
        if move.operation == "TYPE_TEXT" and move.control and move.control.name and result.get("ok"):
            self._entered[self._view.title, move.control.identity] = value
        # Any other failure is judged by the next look: a click that closes a dialog is reported as failed.

    def _send(self, move: Move, value: str, **delivery: str) -> Mapping[str, Any]:
        chosen_on = self._view
        now = self.look()
        if move.control is None:  # a key goes to the whole window, so all of it must be as it was
            if now.signature != chosen_on.signature:
                raise StaleTargetError
            modifier = "cmd" if sys.platform == "darwin" else "ctrl"
            return self._call("action", action="key", keys=HOTKEYS[move.argument].format(modifier), **delivery)
        if now.title != chosen_on.title or not _is_still_usable(move.control, now):
            raise StaleTargetError
        if move.control.kind == "scroll":
            direction = move.operation.removeprefix("SCROLL_").lower()
            return self._call("action", action="scroll", direction=direction, amount=5, **delivery)
        if move.operation == "TYPE_TEXT":
            return self._call("action", action="set_value", element=move.control.ref, value=value)
        return self._call("action", action=move.operation.lower(), element=move.control.ref, **delivery)

    def _title(self, app: str) -> str:
        """Captures carry no title on Linux. Hermes takes the first window of the list that is on screen."""
        windows = self._call("listing", action="list_windows").get("windows", ())
        return next((w.get("title", "") for w in windows if w.get("app_name") == app and not w.get("off_screen")), "")

    def _call(self, phase: str, **args: object) -> Mapping[str, Any]:
        reply = self._dispatch("computer_use", args)
        result: Mapping[str, Any] = json.loads(reply) if isinstance(reply, str) else reply
        if "error" not in result or phase == "listing":
            return result
        if "denied" in str(result["error"]):
            raise RefusedError(phase, "denied_by_user", "blocked")
        raise RunError(phase, "desktop_unavailable", hint="Run `hermes computer-use doctor`.")


_INCOMPATIBLE = "This Hermes and this cua-driver disagree on arguments. Update Hermes, or use an older driver."


def read_window(title: str, elements: Sequence[Mapping[str, Any]], values: Sequence[str]) -> View:
    """Hermes's elements as a table. Password fields and terminals are listed, for the guard, but never read."""
    fields = sorted((e for e in elements if re.search(_FIELD_ROLE, e["role"])), key=_reading_order)
    places = {field["index"]: f"field {n} of {len(fields)} from the top" for n, field in enumerate(fields, 1)}
    place = _place(title, elements, fields)
    controls, lines = [], []
    for element in elements:
        ref, role, label = element["index"], element["role"].removeprefix("AX"), (element.get("label") or "")
        if re.search(_UNREAD_ROLE, role):
            controls.append(Control(ref, "field", role, "", hints="secret"))
        elif ref in places:
            # A field's label turns into whatever was typed there.
            name, value = ("", label) if label in values else (label, "")
            controls.append(Control(ref, "field", role, name, context=places[ref], value=value))
        else:
            lines.append(label)
            is_dialog_text = place.dialog and re.search(_TEXT_ROLE, role)
            if label and not is_dialog_text:  # an unnamed button could do anything
                controls.append(Control(ref, "press", role, label, place=place))
    return View(title=title, text="\n".join(filter(None, lines)), controls=[*controls, _WINDOW] if controls else [])


def _place(title: str, elements: Sequence[Mapping[str, Any]], fields: Sequence[Mapping[str, Any]]) -> Place:
    """A small window is a dialog, and one that offers nothing but a choice of buttons is an alert."""
    labelled = [e for e in elements if e.get("label") and not re.search(_UNREAD_ROLE, e["role"])]
    said = [e["label"] for e in labelled if re.search(_TEXT_ROLE, e["role"]) or e["label"].endswith(("?", "？"))]
    buttons = sum(bool(re.search(_BUTTON_ROLE, e["role"].removeprefix("AX"))) for e in labelled)
    entries = [("text", field.get("label") or "") for field in fields]
    place = Place([title, *said], line=len(said), fields=entries)
    if buttons > _DIALOG_BUTTONS or len(elements) > _DIALOG_ELEMENTS:
        return place
    has_choices = bool(fields) or any(re.search(_CHOICE_ROLE, e["role"]) for e in labelled)
    only_asks = buttons > 1 and not has_choices
    return place._replace(dialog="alert" if only_asks else "dialog")


def _is_still_usable(control: Control, view: View) -> bool:
    """The window's other words may have moved on, as a clock's do, if they raise no concern."""
    same = next((row for row in view.controls if row._replace(place=control.place) == control), None)
    return same is not None and (same.kind != "press" or not objection(same, sees_requests=False))


def _reading_order(element: Mapping[str, Any]) -> tuple[int, int]:
    left, top, *_ = element.get("bounds") or (0, 0)
    return top, left
