"""A stand-in for Hermes's agent loop: it calls the real kernel through the callbacks that Hermes uses.

It needs no model and runs no tool, so tests and replays can take a turn in microseconds.
"""

from __future__ import annotations

import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import hermes
from .contract.clock import recorded_time
from .host import bind
from .prompt import Prompt
from .runtime import tools
from .runtime.profile import Profile
from .runtime.profiles import Profiles
from .runtime.rehearsal import Rehearsal

Message = dict[str, Any]

_NEVER_TRANSFORMED = frozenset({"delegate_task", "memory", "session_search", "todo"})
"""Hermes runs these inside its loop, where no hook can edit a result."""


class Context:
    """The part of Hermes's plugin context that Switchyard uses."""

    def __init__(self) -> None:
        self.callbacks: dict[str, Callable[..., Any]] = {}
        self.tools: dict[str, dict[str, Any]] = {}
        self.commands: dict[str, Callable[[str], str]] = {}
        self.skills: dict[str, tuple[Path, str]] = {}
        """Each one's file and description."""
        self.context_engine: Any = None
        self.host_tools: dict[str, Callable[[dict[str, Any]], Any]] = {}
        """Stand-ins for Hermes's tools. Any other name goes to the real one."""

    def register_hook(self, name: str, callback: Callable[..., Any]) -> None:
        self.callbacks[name] = callback

    register_middleware = register_hook

    def register_tool(self, name: str, **registration: Any) -> None:
        self.tools[name] = registration

    def register_command(self, name: str, handler: Callable[[str], str], *_: object, **__: object) -> None:
        self.commands[name] = handler

    def register_cli_command(self, *_: object, **__: object) -> None:
        pass

    def register_skill(self, name: str, path: Path, description: str = "") -> None:
        self.skills[name] = path, description

    def register_context_engine(self, engine: object) -> None:
        self.context_engine = engine

    def dispatch_tool(self, name: str, args: dict[str, Any], **context: object) -> Any:
        stand_in = self.host_tools.get(name)
        return stand_in(args) if stand_in else hermes.dispatch(None, name, args, **context)


class Driver:
    """Serves the process's Hermes home. `modules` are features that are not installed, by name."""

    def __init__(self, modules: Mapping[str, object] | None = None, ctx: Context | None = None) -> None:
        self.ctx = ctx or Context()
        self.profiles = Profiles(self.ctx, modules)
        self.histories: defaultdict[str, list[Message]] = defaultdict(list)
        self.time: float | None = None
        """What `now()` tells the kernel and its features. `None` leaves the clock alone."""
        self._numbers = itertools.count(1)

    def start(self) -> None:
        with self.serving():
            bind(self.profiles)

    def warm_up(self) -> None:
        """Wait for the models and indexes that are on this machine."""
        with self.serving():
            self.profile.warm_up()
            for loading in self.profile.warming:
                loading.result()

    def close(self) -> None:
        self.profiles.close()

    @contextmanager
    def serving(self) -> Iterator[None]:
        token = recorded_time.set(recorded_time.get() if self.time is None else self.time)
        try:
            yield
        finally:
            recorded_time.reset(token)

    @property
    def profile(self) -> Profile:
        with self.serving():
            return self.profiles.serving()

    def features_with(self, *hooks: str) -> set[str]:
        """The active features that implement any of these hooks."""
        implementations = self.profile.configuration.implementations
        return {implementation.plugin_name for hook in hooks for implementation in implementations(hook)}

    def features_with_tools(self) -> set[str]:
        profile = self.profile
        return {feature for name, (feature, _) in tools.offered(profile).items() if tools.is_available(profile, name)}

    def visible_tools(self) -> dict[str, dict[str, Any]]:
        with self.serving():
            return {name: tool["schema"] for name, tool in self.ctx.tools.items() if tool["check_fn"]()}

    def fire(self, hook: str, **event: Any) -> Any:
        """Call one of Hermes's hooks or middleware, if Switchyard registered it."""
        callback = self.ctx.callbacks.get(hook)
        if callback is None:
            return None
        with self.serving():
            return callback(**event)

    def new_turn_id(self, session: str) -> str:
        return f"{session}:{next(self._numbers)}"


class ReplayDriver(Driver):
    """Several times quicker: it has no time limits, stores no receipts, and does not notice changes of settings."""

    profiles: Rehearsal

    def __init__(self, modules: Mapping[str, object] | None = None) -> None:
        super().__init__(modules)
        self.profiles = Rehearsal(self.ctx, modules)


class DrivenTurn:
    """Creating one begins the turn. `event` overrides the keywords of `pre_llm_call`."""

    def __init__(self, driver: Driver, message: object, session: str, platform: str, event: Mapping[str, Any]) -> None:
        self._driver = driver
        self._ids = {"session_id": session, "task_id": "task", "turn_id": driver.new_turn_id(session)}
        self._ids["platform"] = platform
        self._requests = 0
        self.route = {"model": "mock-1", "provider": "custom", "base_url": "", "api_mode": "chat_completions"}
        self.history = driver.histories[session]
        entry = {"role": "user", "content": message}
        self.history.append(entry)
        told = {"user_message": message, "conversation_history": list(self.history), **event}
        injected = self._fire("pre_llm_call", is_first_turn=len(self.history) == 1, **told)
        self.context: str = injected["context"] if injected else ""
        """What Switchyard put after the user's message."""
        if self.context:
            entry["api_content"] = f"{message}\n\n{self.context}"

    def shape(self, request: dict[str, Any], original: Mapping[str, Any]) -> dict[str, Any]:
        """Let the kernel edit `request`, a copy of `original`, as it would go to the provider."""
        self._requests += 1
        self._fire("llm_request", request=request, original_request=original)
        return request

    @property
    def sent(self) -> Prompt | None:
        """The kernel's view of the request that it last shaped, if it shapes them."""
        if "llm_request" not in self._driver.ctx.callbacks:
            return None
        return self._driver.profile.conversations.turn(self._ids["session_id"], self._ids["turn_id"]).sent

    def execute(self, provider: Callable[[dict[str, Any]], Any]) -> Any:
        return self._fire("llm_execution", request={}, next_call=provider)

    def respond(self, **usage: int) -> None:
        self._fire("post_api_request", usage=usage)

    def before_tool(self, tool: str, args: Mapping[str, Any], call_id: str = "") -> dict[str, str] | None:
        """Switchyard's directive, if any."""
        event = {"tool_name": tool, "args": dict(args), "tool_call_id": call_id}
        directive: dict[str, str] | None = self._fire("pre_tool_call", **event)
        return directive

    def after_tool(
        self, tool: str, args: Mapping[str, Any], result: object, status: str = "ok", call_id: str = ""
    ) -> str:
        """The result as the model would see it. Anything but a string is sent as JSON."""
        text = result if isinstance(result, str) else json.dumps(result)
        event = {"tool_name": tool, "args": dict(args), "result": text, "status": status, "tool_call_id": call_id}
        self._fire("post_tool_call", **event)
        editable = status != "blocked" and tool not in _NEVER_TRANSFORMED
        return (editable and self._fire("transform_tool_result", **event)) or text

    def verify(self, reply: str, changed_paths: list[str], attempt: int = 0) -> dict[str, str] | None:
        event = {"final_response": reply, "changed_paths": changed_paths, "attempt": attempt}
        directive: dict[str, str] | None = self._fire("pre_verify", **event)
        return directive

    def finish(self, reply: str = "Done.") -> str:
        """End the turn. Returns the reply as the user would get it."""
        shown = self._driver.fire("transform_llm_output", response_text=reply, session_id=self._ids["session_id"])
        self._fire("on_session_end", completed=True, interrupted=False)
        self.history.append({"role": "assistant", "content": reply})
        return shown or reply

    def _fire(self, hook: str, **event: Any) -> Any:
        return self._driver.fire(hook, **{**self._ids, **self.route, "api_call_count": self._requests, **event})
