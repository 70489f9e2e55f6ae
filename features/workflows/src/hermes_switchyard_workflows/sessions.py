"""Hermes as a library: one `AIAgent` per step, with nobody to prompt."""

from __future__ import annotations

import contextvars
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from hermes_switchyard import Deadline, Kit

from . import _hermes
from .agent_runs import RunError, Usage
from .workflow import Runtime

_USUAL_ITERATIONS = 90
_GRACE_SECONDS = 2.0
_ROUTE_SECONDS = 60
_WARM_UP_SECONDS = 10
# Hermes ends these turns with an apology in place of an answer, and does not call them failed.
_NO_ANSWER = ("empty_response", "guardrail_halt", "local_processing_error", "error_near_max", "all_retries")


class Sessions:
    """Opens the sessions of one run. `hide` is given each key before anything can log it."""

    def __init__(self, kit: Kit[None], hide: Callable[[str], None]) -> None:
        self._kit, self._config, self._hide = kit, kit.host_config, hide
        self._first = True
        self._lock = threading.Lock()
        self._routes: dict[str, tuple[Deadline, dict[str, Any]]] = {}

    def open(self, runtime: Runtime) -> Session:
        with self._lock:  # the first has Hermes load its modules and plugins, which branches must not race to do
            if self._first:
                return self._open(runtime)
        return self._open(runtime)

    def _open(self, runtime: Runtime) -> Session:
        model = runtime.model or _default_model(self._config)
        if not model:
            raise RunError("hermes_failed", "no model: set `default_model`, or choose one with `hermes model`")
        try:
            agent = _hermes.new_agent(**self._route(runtime, model), **_options(runtime, model, self._config))
        except Exception as error:
            raise RunError("hermes_failed", f"Hermes could not start: {error}", model) from None
        notes = [f"toolset `{name}` has no usable tools: see `hermes tools`" for name in _empty(runtime, agent)]
        # In a chat, models load while the user types. Here the first step would be decided without them.
        if self._first and not self._kit.await_warm_up(_WARM_UP_SECONDS):
            notes.append("Switchyard decides nothing until it is enabled: run `switchyard setup`")
        self._first = False
        return Session(agent, model, notes, has_budget=runtime.max_iterations is not None)

    def _route(self, runtime: Runtime, model: str) -> dict[str, Any]:
        """Resolving is slow, and all agents share one provider. But a login's token expires."""
        if model not in self._routes or self._routes[model][0].expired:
            route = _resolve(runtime, model)
            self._routes[model] = Deadline(_ROUTE_SECONDS), route
            if isinstance(route["api_key"], str):
                self._hide(route["api_key"])
        return self._routes[model][1]


class Session:
    def __init__(self, agent: Any, model: str, notes: list[str], *, has_budget: bool) -> None:
        self._has_budget = has_budget
        self.model = model
        self.usage = Usage()
        self.notes = notes
        self._messages: list[Any] | None = None
        self._agent = agent
        self._stopped: Future[Any] = Future()
        self.id: str = self._agent.session_id

    def ask(self, message: str, system_prompt: str | None, seconds: float | None) -> str:
        if self._stopped.done() or (seconds is not None and seconds <= 0):
            raise self._unanswered()
        turn: Future[Mapping[str, Any]] = Future()
        # A daemon, so that a call that ignores the interrupt cannot keep the process alive.
        thread = threading.Thread(
            target=contextvars.copy_context().run,
            args=(self._converse, message, system_prompt, turn),
            name="switchyard-step",
            daemon=True,
        )
        thread.start()
        try:
            wait([turn, self._stopped], seconds, FIRST_COMPLETED)
            if not turn.done():
                raise self._unanswered()
            return self._reply(turn.result())
        finally:
            if not turn.done():
                self._agent.interrupt()
                thread.join(_GRACE_SECONDS)

    def stop(self) -> None:
        if not self._stopped.done():
            self._stopped.set_result(None)

    def close(self) -> None:
        self._agent.close()

    def _unanswered(self) -> Exception:
        return RunError("stopped", "stopped with its group") if self._stopped.done() else TimeoutError()

    def _converse(self, message: str, system_prompt: str | None, turn: Future[Mapping[str, Any]]) -> None:
        try:
            _refuse_instead_of_prompting(self.notes)
            result = self._agent.run_conversation(
                message, system_message=system_prompt, conversation_history=self._messages, task_id=self.id
            )
        except BaseException as error:  # the caller is waiting, whatever happened
            result = {"error": f"{type(error).__name__}: {error}"}
        turn.set_result(result)

    def _reply(self, result: Mapping[str, Any]) -> str:
        self._messages = result.get("messages")
        self.usage = Usage(  # Hermes counts calls by turn and tokens by agent
            self.usage.calls + (result.get("api_calls") or 0),
            result.get("prompt_tokens") or self.usage.input_tokens,
            result.get("completion_tokens") or self.usage.output_tokens,
        )
        reply, ending = result.get("final_response"), str(result.get("turn_exit_reason", "no reply"))
        broken = any(result.get(flag) for flag in ("failed", "error", "partial", "interrupted"))
        if broken or not reply or ending.startswith(_NO_ANSWER):
            raise RunError("hermes_failed", f"Hermes failed: {result.get('error') or ending}")
        if ending.startswith("max_iterations"):
            if not self._has_budget:  # later steps would take the summary of half the work for its result
                unfinished = f"unfinished after {_USUAL_ITERATIONS} model calls: set `max_agent_iterations`"
                raise RunError("iteration_limit", unfinished)
            self.notes.append("reached `max_agent_iterations`: the reply may be incomplete")
        return str(reply)


def _default_model(config: Mapping[str, Any]) -> str:
    model = config.get("model") or ""
    return str(model.get("default") or model.get("model") or "" if isinstance(model, Mapping) else model)


def _resolve(runtime: Runtime, model: str) -> dict[str, Any]:
    """The file's endpoint, or the user's provider. Hermes gives a stored key only to the host it is for."""
    resolved = _hermes.provider(
        requested="custom" if runtime.base_url else None,
        explicit_base_url=runtime.base_url,
        explicit_api_key=runtime.api_key,
        target_model=model,
    )
    route = {name: resolved.get(name) for name in ("provider", "base_url", "api_mode", "api_key")}
    if runtime.api_key:
        return {**route, "api_key": runtime.api_key}
    return {**route, "credential_pool": resolved.get("credential_pool")}


def _options(runtime: Runtime, model: str, config: Mapping[str, Any]) -> dict[str, Any]:
    options = {
        "model": model,
        "max_iterations": runtime.max_iterations or _USUAL_ITERATIONS,
        "max_tokens": runtime.max_tokens,
        "reasoning_config": _hermes.reasoning_config(runtime.effort, config, model),
        "quiet_mode": True,
        "skip_memory": True,
        "skip_context_files": True,
    }
    if runtime.toolsets is None:
        options["disabled_toolsets"] = (config.get("agent") or {}).get("disabled_toolsets")
    else:
        options["enabled_toolsets"] = list(runtime.toolsets)
    if runtime.temperature is not None:
        options["request_overrides"] = {"temperature": runtime.temperature}
    return options


def _empty(runtime: Runtime, agent: Any) -> list[str]:
    """Hermes silently leaves out tools that lack a key or a program."""
    offered = set(agent.valid_tool_names)
    if "tool_search" in offered:  # the rest may be behind it
        return []
    return [name for name in runtime.toolsets or () if offered.isdisjoint(_hermes.tools_of(name))]


def _refuse_instead_of_prompting(notes: list[str]) -> None:
    """With nobody to ask, Hermes runs dangerous commands unreviewed. So it gets a user who always says no."""

    def refuse(command: str, description: str, **_: object) -> str:
        notes.append(f"refused a call that needs approval: {description}")
        return "deny"

    _hermes.answer_prompts(refuse)
