"""What a feature declares and adds: its manifest, tools, commands, status checks and report figures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from .decisions import Decision
from .events import ToolCall
from .internals import Internal
from .kit import Kit

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

F = TypeVar("F", bound=Callable[..., object])


class OptIn(NamedTuple):
    """A capability that is off until the user chooses it, offered by `setup`."""

    setting: str
    summary: str
    sends: str = ""
    """What more may leave the machine once it is on, if hosting is on too."""
    needs: Mapping[str, str] = {}
    """Other settings that `setup` must ask for, each with its prompt."""
    hermes_config: Mapping[str, object] = {}
    """Hermes's own settings that `setup` writes with it, by dotted path."""
    title: str = ""
    """Its name in plain words, such as "loop breaker"."""
    offer: Literal["recommended", "asked", "customised"] = "customised"
    """Part of the recommended setup, which must need no key and no `needs`; asked of everyone; or under Customise."""
    needs_jev: bool = False
    """It can do nothing without Jev, so it is offered only while hosting is on."""


class Feature(NamedTuple):
    """The manifest: a feature's module may hold one as `feature`."""

    summary: str = ""
    settings: type | None = None
    """A frozen attrs class of `setting()` fields."""
    sends: str = ""
    """What may leave the machine with default settings, if hosting is on."""
    opt_ins: Sequence[OptIn] = ()
    line_pattern: str = ""
    """A regular expression for the feature's `Decision.line`s, to take them out of what the model is sent."""
    internals: Iterable[Internal] = ()
    """What it takes from inside Hermes. `status` reports any that is missing."""
    alias: str = ""
    """Another name that reports know it by."""
    reasons: Mapping[str, str] = {}
    """Its reason codes in plain words, for `/switchyard why`. One that is not here is shown as it is."""
    needs_jev: bool = False
    """It can do nothing without Jev, so `setup` offers it only while hosting is on."""


def only_if(*settings: str) -> Callable[[F], F]:
    """Skip a hook, and spare Hermes the callback, unless one of these settings is on."""

    def mark(function: F) -> F:
        function.only_if = settings  # type: ignore[attr-defined]
        return function

    return mark


class Tool(NamedTuple):
    """A tool for the main model. The kernel validates calls, writes the receipt and shapes errors."""

    name: str
    description: str
    """The first 60 characters must stand alone: newer Hermes shows only those."""
    parameters: Mapping[str, Any]
    """JSON Schema. Bounds, and properties marked `"x-hidden": true`, are enforced but not advertised."""
    run: Callable[[Kit[Any], ToolCall], Decision[Mapping[str, Any]]]
    """The decision's effect is the result. Raise `ToolError`, or let a `JevError` through, to fail."""
    available: Callable[[Kit[Any]], bool] | None = None
    """False hides the tool, so that its schema costs nothing."""
    toolset: str = "hermes_switchyard"
    restores: bool = False
    """It brings back what the feature left out, so the ledger charges the feature for the call."""


class ToolError(Exception):
    """Becomes `{"status": "error", "error": {"code", "reason"}}`, with `extra` beside them."""

    def __init__(self, code: str, reason: str, **extra: object) -> None:
        super().__init__(reason)
        self.code, self.reason, self.extra = code, reason, extra


class Command(NamedTuple):
    name: str
    """One word, or two for a command in a group: `eval routing`."""
    help: str
    run: Callable[[Namespace], int]
    """Returns the exit code. Raise `UsageError` for bad input."""
    add_arguments: Callable[[ArgumentParser], object] | None = None


class UsageError(Exception):
    """Bad input to a command: the message is printed as text and the exit code is 2."""


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    fix: str = ""
    """The one command that puts it right."""


class Figure(NamedTuple):
    label: str
    value: float | None
    """`None` is shown as unknown."""
    unit: str = ""
