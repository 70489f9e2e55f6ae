"""What a feature hands back: a decision, with the effect it should have, or an inquiry for Jev."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from attrs import Factory, frozen

from .questions import Question, Reply

E_co = TypeVar("E_co", covariant=True)


@frozen
class Decision(Generic[E_co]):
    """What was decided and why. All but `effect` and `line` goes into the receipt: never put message text there."""

    outcome: str
    """What, as a word to count by: `lowered`, `loaded`, `kept`."""
    reason: str
    """Why, as a documented reason code."""
    effect: E_co | None = None
    detail: Mapping[str, Any] = Factory(dict)
    """Names, levels, scores and counts, as JSON values."""
    amounts: Mapping[str, float] = Factory(dict)
    """Quantities that reports add up. Savings are not among them: the kernel's ledger works those out."""
    reply: Reply | None = None
    """The answer this rests on, if Jev gave one. The kernel fills it in for an inquiry."""
    line: str = ""
    """Shown under the reply when a person is attending. A feature's last line in a turn wins."""
    on_applied: Callable[[], object] | None = None
    """Called once the effect has taken hold: not in shadow, and not if it was dropped."""


@frozen
class Inquiry:
    """Questions for the turn's one Jev request. The kernel puts the user's request in the state as `request`.

    Where hosting is off, `fallback` is the decision. Where Jev fails or is late, the turn stays as plain
    Hermes would have it and the receipt says why.
    """

    questions: Mapping[str, Question]
    finish: Callable[[Reply], Decision[AddContext]]
    fallback: Decision[AddContext]
    request_chars: int
    """How much of the user's request these questions may send."""
    deadline: float
    """Seconds to wait on a direct route. The kernel allows more on gateways."""
    state: Mapping[str, Any] = Factory(dict)
    """More top-level state, under keys that no other feature uses."""


@frozen
class AddContext:
    """Text to put after the user's message. A function is given its share of Hermes's limit, in characters.

    The function runs after any wait for Jev, and may return another decision to take the place of its own: with no
    effect, or with a fixed text.
    """

    text: str | Callable[[int], str | Decision[Any]]


@frozen
class AskUser:
    """Hermes's approval prompt. An answer of "always" is remembered under `rule_key`."""

    message: str
    rule_key: str


@frozen
class Block:
    message: str


@frozen
class Hold:
    """Send a call back unrun, for the model to make again. It is no failure, and no other feature hears of it."""

    message: str


@frozen
class Replace:
    text: str


@frozen
class Advise:
    """A note added to a tool result: as `switchyard_advice` in a JSON object, otherwise after the text."""

    text: str


@frozen
class Continue:
    message: str
