"""A recorded conversation, as the model calls that it was made of."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from attrs import Factory, define

from hermes_switchyard import text_of

SECONDS_PER_MESSAGE = 10
"""Where the recording has no times."""
MAX_THINKING_CHARS = 1_000_000


@define
class Use:
    tool: str
    arguments: Mapping[str, Any]
    result: str = "[no result was recorded]"


@define
class Step:
    """One model call: what the user had said since the last one, the reply, and the results of its tool calls."""

    asked_at: float
    """Like `answered_at`, in seconds from the start of the conversation."""
    answered_at: float
    said: str = ""
    typed: bool = False
    """A person said some of it, and not only the program that made the recording."""
    reply: str = ""
    thinking_chars: int = 0
    uses: list[Use] = Factory(list)
    usage: Mapping[str, int] | None = None


class Recording(NamedTuple):
    id: str
    source: str
    platform: str
    started_at: float | None
    steps: Sequence[Step]


def recording(name: str, source: str, platform: str, messages: Iterable[Mapping[str, Any]]) -> Recording:
    """From messages in OpenAI's chat format. Raises `ValueError` for one that is not."""
    builder = _Builder()
    for number, message in enumerate(messages, 1):
        try:
            builder.add(message)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            problem = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            raise ValueError(f"message {number} is not in OpenAI's chat format: {problem}") from error
    return Recording(name, source, platform, builder.started_at, builder.steps)


class _Builder:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.started_at: float | None = None
        self._elapsed = 0.0
        self._said: list[Mapping[str, Any]] = []
        self._waiting: list[tuple[object, Use]] = []

    def add(self, message: Mapping[str, Any]) -> None:
        role, before = message["role"], self._elapsed
        if role in ("system", "developer"):  # the replay has Hermes's own
            return
        self._advance(message.get("ts"))
        if role == "user":
            self._said.append(message)
        elif role == "tool":
            self._answer(message)
        elif role != "assistant":
            raise ValueError(f"its role is {role!r}")
        elif self.steps or self._said:  # no model call comes before the first user message
            self._reply(message, before)

    def _advance(self, stamp: str | float | None) -> None:
        if stamp is None:
            self._elapsed += SECONDS_PER_MESSAGE
            return
        moment = datetime.fromisoformat(stamp) if isinstance(stamp, str) else datetime.fromtimestamp(stamp, UTC)
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if self.started_at is None:
            self.started_at = seconds - self._elapsed
        self._elapsed = max(self._elapsed, seconds - self.started_at)

    def _reply(self, message: Mapping[str, Any], asked_at: float) -> None:
        self._waiting = [(call.get("id"), _use(call["function"])) for call in message.get("tool_calls") or ()]
        said = "\n\n".join(text_of(entry.get("content")) or "[no text]" for entry in self._said)
        step = Step(
            asked_at,
            self._elapsed,
            said,
            typed=not all(entry.get("meta") for entry in self._said),
            reply=text_of(message.get("content")),
            thinking_chars=min(max(int(message.get("reasoning_chars") or 0), 0), MAX_THINKING_CHARS),
            uses=[use for _, use in self._waiting],
            usage=message.get("usage"),
        )
        self.steps.append(step)
        self._said = []

    def _answer(self, message: Mapping[str, Any]) -> None:
        """A result that answers no call is left out, as Hermes leaves it out."""
        for place, (call_id, use) in enumerate(self._waiting):
            if call_id == message.get("tool_call_id"):
                use.result = text_of(message.get("content"))
                del self._waiting[place]
                return


def _use(function: Mapping[str, Any]) -> Use:
    arguments = function.get("arguments") or {}
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (RecursionError, ValueError):  # a model can write these, and they are paid for all the same
            arguments = {"unreadable": arguments}
    return Use(str(function["name"]), arguments if isinstance(arguments, dict) else {"unreadable": arguments})
