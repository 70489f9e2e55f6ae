"""Runs a workflow's agents one after another, along their routes."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, Protocol

from attrs import Factory, define, frozen

from . import references
from .templates import RenderError, Scope
from .typed_output import OutputError, OutputSchema
from .workflow import END, Agent, Runtime, Workflow

MAX_REPAIRS = 3


class RunError(Exception):
    """Ends a run. `code` is a reason code."""

    def __init__(self, code: str, message: str, model: str | None = None) -> None:
        super().__init__(message)
        self.code, self.model = code, model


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

    def close(self) -> None: ...


@frozen
class Step:
    """One run of one agent, whether or not it succeeded."""

    number: int
    agent: str
    session: Session
    seconds: float
    ok: bool


class Progress(Protocol):
    def started(self, number: int, agent: str, model: str) -> None: ...

    def finished(self, step: Step) -> None: ...


@frozen
class Failure:
    code: str
    reason: str
    step: str | None
    model: str | None


@define
class Run:
    _workflow: Workflow
    _inputs: Mapping[str, Any]
    _open_session: Callable[[Runtime], Session]
    _progress: Progress
    outputs: dict[str, Mapping[str, Any]] = Factory(dict)
    """Each finished agent's latest output. They survive a failure."""
    _history: list[str] = Factory(list)
    _began: float = Factory(time.monotonic)
    _step: str | None = None
    _model: str | None = None

    def finish(self) -> Mapping[str, Any] | Failure:
        try:
            return self._follow_routes()
        except RunError as error:
            code, reason = error.code, str(error)
            self._model = error.model or self._model
        except RenderError as error:
            code, reason = "template_failed", str(error)
        except KeyboardInterrupt:
            code, reason = "interrupted", "interrupted"
        return Failure(code, reason, self._step, self._model)

    def _follow_routes(self) -> Mapping[str, Any]:
        name = self._workflow.entry_point
        while name != END:
            agent = self._workflow.agents[name]
            self._step, self._model = name, agent.runtime.model
            if len(self._history) >= (limit := self._workflow.max_iterations):
                raise RunError("iteration_limit", f"not started: `limits.max_iterations` is {limit}")
            self.outputs[name] = self._run_step(agent)
            self._history.append(name)
            name = _next(agent, references.route_scope(self._scope(), self.outputs[name]))
        self._step = self._model = None
        scope = self._scope()
        return {key: template.value(scope) for key, template in self._workflow.output.items()} or self.outputs

    def _scope(self) -> Scope:
        return references.scope(self._workflow.name, self._inputs, self.outputs, self._history)

    def _run_step(self, agent: Agent) -> Mapping[str, Any]:
        scope = self._scope()
        prompt = agent.prompt.text(scope)
        system_prompt = agent.system_prompt.text(scope) if agent.system_prompt else None
        number, began, ok = len(self._history) + 1, time.monotonic(), False

        with closing(self._open_session(agent.runtime)) as session:
            deadline, overdue = self._deadline(agent)

            def ask(message: str) -> str:
                return session.ask(message, system_prompt, deadline and deadline - time.monotonic())

            self._model = session.model
            self._progress.started(number, agent.name, session.model)
            try:
                output = _typed(ask, prompt, agent.output) if agent.output else {"text": ask(prompt)}
                ok = True
            except TimeoutError:
                raise RunError("timeout", overdue) from None
            finally:
                self._progress.finished(Step(number, agent.name, session, time.monotonic() - began, ok))
        return output

    def _deadline(self, agent: Agent) -> tuple[float | None, str]:
        """The earlier of the step's and the workflow's, with what to say when it passes."""
        limits = [
            (time.monotonic(), agent.runtime.max_seconds, "max_session_seconds"),
            (self._began, self._workflow.timeout_seconds, "limits.timeout_seconds"),
        ]
        deadlines = [(start + limit, f"timed out: `{key}` is {limit:g}") for start, limit, key in limits if limit]
        return min(deadlines, default=(None, ""))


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


def _next(agent: Agent, scope: Scope) -> str:
    for route in agent.routes:
        if route.when is None or route.when.holds(scope):
            return route.to
    raise RunError("no_route", "no route matches; end `routes` with one that has no `when`")
