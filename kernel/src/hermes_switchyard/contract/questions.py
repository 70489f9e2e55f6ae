"""Questions for Jev and its answers. Any text in a question may be an `Excerpt` or other JSON value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from attrs import field, frozen

MAX_OPTIONS = 255
MAX_REQUEST_BYTES = 96_000


class JevError(Exception):
    """No decision came from a hosted service. `reason` is a reason code, never a server's words."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@frozen
class Excerpt:
    """Text that the kernel cuts to `limit` characters after redaction. Cutting first could halve a secret."""

    text: str
    limit: int


@frozen
class Choice:
    instructions: Any
    options: Mapping[str, Any]
    """Option names, which Jev sees, each with a description or `None`."""


@frozen
class Score:
    instructions: Any
    levels: Sequence[Any]
    """2 to 10 situations, lowest first."""


@frozen
class Noul:
    """A yes-or-no question. Describe both sides or neither."""

    instructions: Any
    yes: Any = None
    no: Any = None


@frozen
class ChoiceAnswer:
    choice: str
    probabilities: Mapping[str, float]
    """Empty if the host sent none."""
    confidence: float | None = None

    @property
    def probability(self) -> float:
        """The figure to gate on; 0 if the host sent none."""
        return self.probabilities.get(self.choice, 0.0)


@frozen
class ScoreAnswer:
    score: float
    """The expected level, counting from 0."""
    probabilities: Sequence[float]
    """By level; empty if the host sent none."""
    confidence: float | None = None


@frozen
class NoulAnswer:
    noul: float
    """The probability of yes."""


Question = Choice | Score | Noul
Answer = ChoiceAnswer | ScoreAnswer | NoulAnswer
A = TypeVar("A", ChoiceAnswer, ScoreAnswer, NoulAnswer)


@frozen
class Reply:
    """One request's valid answers and its bill. Reading an absent, refused or malformed one raises `JevError`."""

    answers: Mapping[str, Answer]
    provider: str = ""
    model: str | None = None
    request_id: str | None = None
    latency_ms: float = 0.0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    """US dollars; `None` if unknown."""
    unseen: Sequence[str] = field(default=(), repr=False)
    """The words that were sent as aliases, so that no answer can rest on them."""

    def choice(self, name: str) -> ChoiceAnswer:
        return self._answer(name, ChoiceAnswer)

    def score(self, name: str) -> ScoreAnswer:
        return self._answer(name, ScoreAnswer)

    def noul(self, name: str) -> float:
        return self._answer(name, NoulAnswer).noul

    def _answer(self, name: str, kind: type[A]) -> A:
        answer = self.answers.get(name)
        if not isinstance(answer, kind):
            raise JevError("invalid_response")
        return answer
