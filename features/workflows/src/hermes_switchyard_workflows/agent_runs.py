"""One run of one agent: its conversation, its deadline and its typed output."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, Protocol

from attrs import frozen

from .templates import Scope
from .typed_output import OutputError, OutputSchema
from .workflow import Agent, Runtime

MAX_REPAIRS = 3


class RunError(Exception):
    """Ends a run. `code` is a reason code."""

    def __init__(self, code: str, message: str, model: str | None = None) -> None:
        super().__init__(message)
        self.code, self.model = code, model


class OutOfTimeError(RunError):
    """The whole run's time is up, so no failure mode lets it carry on."""


@frozen
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Session(Protocol):
    """One step's conversation with Hermes."""

    id: str
    model: str
    usage: Usage
    notes: list[str]
    """What the user should know about a step that still gave an answer."""

    def ask(self, message: str, system_prompt: str | None, seconds: float | None) -> str:
        """Raises `TimeoutError` after `seconds`, or `RunError`."""

    def stop(self) -> None:
        """From any thread: have `ask` give up, now or when it is next called."""

    def close(self) -> None: ...


@frozen
class AgentRun:
    """One run of one agent, whether or not it succeeded."""

    number: int
    agent: str
    """For a branch, with its group."""
    session: Session
    seconds: float
    outcome: str
    """`done`, `failed` or `stopped`."""
    alone: bool


class Progress(Protocol):
    def started(self, number: int, agent: str, model: str) -> None: ...

    def finished(self, run: AgentRun) -> None: ...


class Agents:
    """Runs agents, on any number of threads."""

    def __init__(self, open_session: Callable[[Runtime], Session], progress: Progress, seconds: float | None) -> None:
        self._open_session, self._progress, self._seconds = open_session, progress, seconds
        self._began = time.monotonic()
        self._lock = threading.Lock()
        self._open: list[Session] = []
        self._stopped = False
        self._count = 0
        self.model: str | None = None
        """Of the agent that started last."""

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for session in self._open:
                session.stop()

    def run(self, agent: Agent, scope: Scope, branch: str = "") -> Mapping[str, Any]:
        prompt = agent.prompt.text(scope)
        system_prompt = agent.system_prompt.text(scope) if agent.system_prompt else None
        began, outcome = time.monotonic(), "failed"
        with closing(self._open_session(agent.runtime)) as session:
            deadline, overdue = self._deadline(agent)

            def ask(message: str) -> str:
                return session.ask(message, system_prompt, deadline and deadline - time.monotonic())

            number = self._begin(session, branch or agent.name)
            try:
                output = _typed(ask, prompt, agent.output) if agent.output else {"text": ask(prompt)}
                outcome = "done"
            except TimeoutError:
                raise overdue from None
            finally:
                with self._lock:
                    self._open.remove(session)
                outcome = "stopped" if self._stopped and outcome != "done" else outcome
                seconds = time.monotonic() - began
                self._progress.finished(AgentRun(number, branch or agent.name, session, seconds, outcome, not branch))
        return output

    def _begin(self, session: Session, name: str) -> int:
        with self._lock:
            self._open.append(session)
            if self._stopped:
                session.stop()
            self._count += 1
            self.model = session.model
            self._progress.started(self._count, name, session.model)
            return self._count

    def _deadline(self, agent: Agent) -> tuple[float | None, RunError]:
        """The earlier of the agent's and the workflow's, with what to raise when it passes."""
        own = agent.runtime.max_seconds
        if self._seconds and not (own and time.monotonic() + own < self._began + self._seconds):
            overdue = OutOfTimeError("timeout", f"timed out: `limits.timeout_seconds` is {self._seconds:g}")
            return self._began + self._seconds, overdue
        overdue_alone = RunError("timeout", f"timed out: `max_session_seconds` is {own or 0:g}")
        return own and time.monotonic() + own, overdue_alone


def _typed(ask: Callable[[str], str], prompt: str, schema: OutputSchema) -> Mapping[str, Any]:
    """Repairs continue the step's conversation, so its work and the provider's cache are kept."""
    message = f"{prompt.rstrip()}\n\n{schema.instruction}"
    for _ in range(1 + MAX_REPAIRS):
        try:
            return schema.read(ask(message))
        except OutputError as error:
            fault = str(error)
        message = f"That reply cannot be used: {fault}. Send only the corrected JSON object."
    raise RunError("invalid_output", f"the reply does not match `output` after {MAX_REPAIRS} repairs: {fault}")
