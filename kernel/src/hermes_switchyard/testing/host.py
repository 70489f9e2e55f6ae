"""The kernel in a scratch home, driven in-process as Hermes would drive it."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..contract.internals import find
from ..contract.kit import Kit
from ..contract.receipt import Receipt
from ..driver import Context, DrivenTurn, Driver
from .home import Home


class Host(Home, Driver):
    """Call `configure`, then `start`. `modules` are features that are not installed, by name. `time` sets the clock."""

    def __init__(self, path: Path, modules: Mapping[str, object] | None = None, ctx: Context | None = None) -> None:
        Home.__init__(self, path)
        Driver.__init__(self, modules, ctx)

    def other_profile(self, path: Path) -> Host:
        """A second profile served by the same process."""
        other = Host(path, ctx=self.ctx)
        other.profiles = self.profiles
        return other

    @contextmanager
    def serving(self) -> Iterator[None]:
        token = find("hermes_constants", "set_hermes_home_override")(self.path)
        try:
            with super().serving():
                yield
        finally:
            find("hermes_constants", "reset_hermes_home_override")(token)

    def kit(self, feature: str) -> Kit[Any]:
        return self.profile.kit(feature)

    def prepare(self) -> None:
        """Wait for every model and index, as `switchyard try` does."""
        with self.serving():
            for hook in ("prepare", "warm_up"):
                for _, call in self.profile.calls.bound(hook, progress=lambda message: None):
                    call()
            self.profile.way_out.warm_up()

    def turn(self, message: object, *, session: str = "session", platform: str = "", **event: Any) -> HostTurn:
        """Begin a turn. `platform="telegram"` has a person attending. `event` overrides `pre_llm_call`'s keywords."""
        history = self.histories[session]
        if history and history[-1]["role"] == "user":  # a test need not finish its turns, so they look answered
            new = {"role": "user", "content": message}
            event.setdefault("conversation_history", [*history, {"role": "assistant", "content": ""}, new])
        return HostTurn(self, message, session, platform, event)

    def slash(self, text: str) -> str:
        with self.serving():
            return self.ctx.commands["switchyard"](text)

    def call_tool(self, name: str, args: Mapping[str, Any], session: str = "session") -> dict[str, Any]:
        """Call one of Switchyard's own tools."""
        with self.serving():
            return dict(json.loads(self.ctx.tools[name]["handler"](dict(args), session_id=session, task_id="task")))

    def receipts(self, feature: str | None = None, event: str | None = None) -> list[Receipt]:
        self.profile.writer.flush(20)
        return super().receipts(feature, event)


class HostTurn(DrivenTurn):
    def script(self) -> HostTurn:
        """For the tool calls of a script that this turn runs, which Hermes announces with no session or turn."""
        inner = copy.copy(self)
        inner._ids = {"task_id": self._ids["task_id"]}
        return inner

    def request(self, body: Mapping[str, Any] | None = None, **route: str) -> dict[str, Any]:
        """The body as it would go to the provider. By default: the history, at high effort."""
        self.route |= route
        messages = [{"role": m["role"], "content": m.get("api_content", m["content"])} for m in self.history]
        original = dict(body or {"model": self.route["model"], "messages": messages, "reasoning_effort": "high"})
        return self.shape(copy.deepcopy(original), original)
