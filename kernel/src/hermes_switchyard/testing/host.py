"""An in-process stand-in for Hermes's agent loop: it calls the real kernel as Hermes does, in microseconds."""

from __future__ import annotations

import copy
import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import hermes
from ..contract.internals import find
from ..contract.kit import Kit
from ..contract.receipt import Receipt
from ..host import bind
from ..runtime.profile import Profile
from ..runtime.profiles import Profiles
from .home import Home


class Context:
    """The part of Hermes's plugin context that Switchyard uses."""

    def __init__(self) -> None:
        self.callbacks: dict[str, Callable[..., Any]] = {}
        self.tools: dict[str, dict[str, Any]] = {}
        self.commands: dict[str, Callable[[str], str]] = {}
        self.skills: dict[str, Path] = {}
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
        self.skills[name] = path

    def register_context_engine(self, engine: object) -> None:
        self.context_engine = engine

    def dispatch_tool(self, name: str, args: dict[str, Any], **context: object) -> Any:
        stand_in = self.host_tools.get(name)
        return stand_in(args) if stand_in else hermes.dispatch(None, name, args, **context)


class Host(Home):
    """Call `configure`, then `start`. `modules` are features that are not installed, by name."""

    def __init__(self, path: Path, modules: Mapping[str, object] | None = None, ctx: Context | None = None) -> None:
        super().__init__(path)
        self.ctx = ctx or Context()
        self.profiles = Profiles(self.ctx, modules)
        self.histories: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._numbers = itertools.count(1)

    def start(self) -> None:
        with self.serving():
            bind(self.profiles)

    def close(self) -> None:
        self.profiles.close()

    def other_profile(self, path: Path) -> Host:
        """A second profile served by the same process."""
        other = Host(path, ctx=self.ctx)
        other.profiles = self.profiles
        return other

    @contextmanager
    def serving(self) -> Iterator[None]:
        token = find("hermes_constants", "set_hermes_home_override")(self.path)
        try:
            yield
        finally:
            find("hermes_constants", "reset_hermes_home_override")(token)

    @property
    def profile(self) -> Profile:
        with self.serving():
            return self.profiles.serving()

    def kit(self, feature: str) -> Kit[Any]:
        return self.profile.kit(feature)

    def prepare(self) -> None:
        """Wait for every model and index, as `switchyard try` does."""
        with self.serving():
            for hook in ("prepare", "warm_up"):
                for _, call in self.profile.calls.bound(hook, progress=lambda message: None):
                    call()
            self.profile.way_out.warm_up()

    def fire(self, hook: str, **event: Any) -> Any:
        """Call one of Hermes's hooks or middleware, if Switchyard registered it."""
        with self.serving():
            callback = self.ctx.callbacks.get(hook)
            return callback(**event) if callback else None

    def turn(self, message: object, *, session: str = "session", platform: str = "", **event: Any) -> HostTurn:
        """Begin a turn. `platform="telegram"` has a person attending. `event` overrides `pre_llm_call`'s keywords."""
        return HostTurn(self, message, session, f"{session}:{next(self._numbers)}", platform, event)

    def slash(self, text: str) -> str:
        with self.serving():
            return self.ctx.commands["switchyard"](text)

    def visible_tools(self) -> dict[str, dict[str, Any]]:
        with self.serving():
            return {name: tool["schema"] for name, tool in self.ctx.tools.items() if tool["check_fn"]()}

    def call_tool(self, name: str, args: Mapping[str, Any], session: str = "session") -> dict[str, Any]:
        """Call one of Switchyard's own tools."""
        with self.serving():
            return dict(json.loads(self.ctx.tools[name]["handler"](dict(args), session_id=session, task_id="task")))

    def receipts(self, feature: str | None = None, event: str | None = None) -> list[Receipt]:
        self.profile.writer.flush(20)
        return super().receipts(feature, event)


class HostTurn:
    def __init__(
        self, host: Host, message: object, session: str, turn_id: str, platform: str, event: Mapping[str, Any]
    ) -> None:
        self._host = host
        self._ids = {"session_id": session, "task_id": "task", "turn_id": turn_id, "platform": platform}
        self._requests = 0
        self.route = {"model": "mock-1", "provider": "custom", "base_url": "", "api_mode": "chat_completions"}
        self.history = host.histories[session]
        entry = {"role": "user", "content": message}
        self.history.append(entry)
        told = {"user_message": message, "conversation_history": list(self.history), **event}
        injected = self._fire("pre_llm_call", is_first_turn=len(self.history) == 1, **told)
        self.context: str = injected["context"] if injected else ""
        """What Switchyard put after the user's message."""
        if self.context:
            entry["api_content"] = f"{message}\n\n{self.context}"

    def request(self, body: Mapping[str, Any] | None = None, **route: str) -> dict[str, Any]:
        """The body as it would go to the provider. By default: the history, at high effort."""
        self._requests += 1
        self.route |= route
        messages = [{"role": m["role"], "content": m.get("api_content", m["content"])} for m in self.history]
        original = dict(body or {"model": self.route["model"], "messages": messages, "reasoning_effort": "high"})
        request = copy.deepcopy(original)
        self._fire("llm_request", request=request, original_request=original)
        return request

    def execute(self, provider: Callable[[dict[str, Any]], Any]) -> Any:
        return self._fire("llm_execution", request={}, next_call=provider)

    def respond(self, **usage: int) -> None:
        self._fire("post_api_request", usage=usage)

    def before_tool(self, tool: str, args: Mapping[str, Any]) -> dict[str, str] | None:
        """Switchyard's directive, if any."""
        directive: dict[str, str] | None = self._fire("pre_tool_call", tool_name=tool, args=dict(args))
        return directive

    def after_tool(self, tool: str, args: Mapping[str, Any], result: object, status: str = "ok") -> str:
        """The result as the model would see it. Anything but a string is sent as JSON."""
        text = result if isinstance(result, str) else json.dumps(result)
        event = {"tool_name": tool, "args": dict(args), "result": text, "status": status}
        self._fire("post_tool_call", **event)
        return (status != "blocked" and self._fire("transform_tool_result", **event)) or text

    def verify(self, reply: str, changed_paths: list[str], attempt: int = 0) -> dict[str, str] | None:
        event = {"final_response": reply, "changed_paths": changed_paths, "attempt": attempt}
        directive: dict[str, str] | None = self._fire("pre_verify", **event)
        return directive

    def finish(self, reply: str = "Done.") -> str:
        """End the turn. Returns the reply as the user would get it."""
        shown = self._host.fire("transform_llm_output", response_text=reply, session_id=self._ids["session_id"])
        self._fire("on_session_end", completed=True, interrupted=False)
        self.history.append({"role": "assistant", "content": reply})
        return shown or reply

    def _fire(self, hook: str, **event: Any) -> Any:
        return self._host.fire(hook, **{**self._ids, **self.route, "api_call_count": self._requests, **event})
