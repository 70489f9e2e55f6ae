"""What the loop and its two surfaces say to each other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from attrs import field, frozen


class Place(NamedTuple):
    """Where a control stands among the words of its dialog or page."""

    lines: Sequence[str] = ()
    """Those words, without the names of links and buttons."""
    dialog: Literal["", "dialog", "alert"] = ""
    line: int = 0
    start: int = 0
    """The line on which its form begins, or else `line`."""
    posts: bool = False
    """Its markup says that it sends a POST."""
    fields: Sequence[Sequence[str]] = ()
    """The type and the label of each field that goes with it."""

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, _ in self.fields}


class Control(NamedTuple):
    """One row of the table. A tuple, as a page may have tens of thousands."""

    ref: int
    """The surface's handle on it, good until the next look."""
    kind: Literal["press", "field", "option", "scroll"]
    role: str
    name: str
    state: str = ""
    context: str = ""
    """Nearby text that tells it from others of the same name."""
    distance: int = 0
    """Pixels outside the viewport."""
    url: str = ""
    """Where pressing it, or Enter in it, leads."""
    hints: str = ""
    """Its markup's own words: type, autocomplete, id."""
    form: str = ""
    """The hints of every field that it would submit."""
    submit: str = ""
    """The name of the button that Enter would press."""
    aliases: Sequence[str] = ()
    value: str = ""
    """What a field holds. Never sent."""
    place: Place = Place()

    @property
    def identity(self) -> tuple[str, ...]:
        """Recognises the control on a later look."""
        return self.role, self.name, self.context, self.url


@frozen
class View:
    """One look at a page or a window."""

    url: str = ""
    title: str = ""
    text: str = field(default="", repr=False)
    controls: Sequence[Control] = field(default=(), repr=False)
    text_start: int = 0
    """Where in `text` the viewport begins."""
    can_go_back: bool = False
    may_change: bool = True
    """False when nothing could redraw it, so that waiting is pointless."""
    working: bool = False
    """A timer or request that the load or the last action started is still to finish."""
    busy: bool = False
    """The last action is being carried out: its request has no answer yet, or the page says so."""
    wrote: bool = False
    """The last action has sent something that a server may act on."""

    @cached_property
    def signature(self) -> int:
        rows = tuple((row.role, row.name, row.state, row.value) for row in self.controls)
        return hash((self.url, self.title, self.text, rows))


class Move(NamedTuple):
    operation: str
    control: Control | None = None
    argument: str = ""
    """The `field_label` of the value to type, or the name of a hotkey."""

    @property
    def label(self) -> str:
        return (self.control.name or self.control.context) if self.control else self.argument

    @property
    def identity(self) -> tuple[object, ...]:
        return self.operation, self.control and self.control.identity, self.argument


class Surface(Protocol):
    """A browser tab or a desktop window."""

    operations: frozenset[str]
    confidence: float
    """How probable a choice must be to act on it."""
    sees_requests: bool
    """Whether it can hold back what a step sends."""

    def look(self) -> View: ...

    def reachable(self, url: str) -> bool: ...

    def act(self, move: Move, value: str) -> None:
        """Recheck the target, act, and wait for the reaction. Raises `StaleTargetError` only before acting."""

    def wait(self) -> None:
        """Return at the next sign of change, or after a fraction of a second."""

    def finish(self) -> None:
        """Let the last action run its course. Raises `HeldError` if that was held back."""

    def facts(self) -> Mapping[str, object]:
        """The surface's fields of the receipt."""
