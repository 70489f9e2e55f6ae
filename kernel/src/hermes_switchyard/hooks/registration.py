"""Binding the kernel into Hermes: one callback per hook, and only for hooks that an active feature needs."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import hermes
from ..contract.events import ToolCall
from ..contract.receipt import KERNEL
from ..contract.settings import PLUGIN_ID
from ..runtime import loans, tools
from ..runtime.containment import failure
from ..runtime.features import Configuration
from ..runtime.profile import Profile
from ..runtime.profiles import Profiles
from ..runtime.time_limit import one_time_limit
from ..storage import dig
from . import lines, model_requests, tool_use, turns

_DECIDES = ("decide_turn", "before_request")
_COSTS = (*_DECIDES, "edit_tool_result")
"""With one of these in use, the ledger has to see each request."""
# Hermes's hook or middleware: our callback, and the hooks whose use calls for it.
CALLBACKS: dict[str, tuple[Callable[..., Any], tuple[str, ...]]] = {
    "pre_llm_call": (turns.begin, ()),
    "llm_request": (model_requests.edit_request, _COSTS),
    "llm_execution": (model_requests.execute, ("before_request",)),
    "post_api_request": (model_requests.observe_response, (*_COSTS, "after_response")),
    "pre_tool_call": (tool_use.gate, ("hold_tool", "before_tool")),
    "pre_approval_request": (tool_use.announce_review, ("before_review",)),
    "post_tool_call": (tool_use.observe, (*_DECIDES, "after_tool")),
    "transform_tool_result": (tool_use.edit_result, ("after_tool", "edit_tool_result")),
    "pre_verify": (turns.verify, ("before_finish",)),
    "subagent_start": (turns.adopt, ("before_finish",)),
    "transform_llm_output": (lines.append, _DECIDES),
    "on_session_end": (turns.end, ()),
}
MIDDLEWARE = frozenset({"llm_request", "llm_execution"})


class Registration:
    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        self._ctx = profiles.ctx
        self._callbacks: dict[str, Callable[..., Any]] = {}
        self._tools: set[str] = set()
        self._covered: dict[Profile, Configuration] = {}
        self._lock = threading.RLock()

    def start(self) -> None:
        profile = self.serving()
        if (profile.home / "profiles").is_dir():  # another profile may need what this one does not
            self._add_callback("pre_llm_call")
        profile.calls.gather("extend_hermes", ctx=self._ctx)
        if hermes.will_chat():
            profile.warm_up()

    def serving(self) -> Profile:
        """The serving profile, once Hermes has all the callbacks and tools that its settings call for."""
        profile = self._profiles.serving()
        if self._covered.get(profile) is not profile.configuration:
            with self._lock:
                loans.settle(profile)
                for name in _needed(profile.configuration):
                    self._add_callback(name)
                self._add_tools(profile)
                self._covered[profile] = profile.configuration
        return profile

    def _add_callback(self, name: str) -> None:
        register = getattr(self._ctx, "register_middleware" if name in MIDDLEWARE else "register_hook", None)
        if name in self._callbacks or register is None:
            return

        def callback(**event: Any) -> Any:
            return self._handle(name, event)

        callback.__name__ = f"switchyard_{name}"
        self._callbacks[name] = callback
        register(name, callback)

    def _handle(self, name: str, event: dict[str, Any]) -> Any:
        handler = CALLBACKS[name][0]
        if name == "llm_execution":  # the provider's own errors must get through
            return handler(self._profiles.serving(), event)
        try:
            profile = self.serving()
            disabled = dig(profile.host_config, ("plugins", "disabled"))
            if isinstance(disabled, list) and PLUGIN_ID in disabled:
                return None
            if name == "pre_llm_call":
                self._take_places()
            with one_time_limit():
                return handler(profile, event)
        except Exception as error:  # newer Hermes blocks a tool whose hook raises
            failure(KERNEL, name, error)
            return tool_use.ask_blindly(self._ctx, event) if name == "pre_tool_call" and self._is_guarded() else None

    def _take_places(self) -> None:
        """Among other plugins' callbacks, which can be added at any time."""
        for name, place in (("llm_request", hermes.run_first), ("pre_tool_call", hermes.run_last)):
            if name in self._callbacks:
                place(self._ctx, name, self._callbacks[name])

    def _is_guarded(self) -> bool:
        """Whether the serving profile had a gate on when its settings were last read."""
        home = hermes.home()
        configurations = (profile.configuration for profile in list(self._covered) if profile.home == home)
        return any(feature.guards for configuration in configurations for feature in configuration.features.values())

    def _add_tools(self, profile: Profile) -> None:
        for name, (_, tool) in tools.offered(profile).items():
            if name not in self._tools:
                self._tools.add(name)
                self._ctx.register_tool(
                    name=name,
                    toolset=tool.toolset,
                    schema=tools.schema(tool),
                    handler=partial(self._run_tool, name),
                    check_fn=hermes.quiet_check(partial(self._has_tool, name)),
                    description=tool.description,
                )

    def _has_tool(self, name: str) -> bool:
        return tools.is_available(self._profiles.serving(), name)

    def _run_tool(self, name: str, args: dict[str, Any], **context: Any) -> str:
        profile = self._profiles.serving()
        return tools.run(profile, ToolCall(turns.find(profile, context), name, args))


def _needed(configuration: Configuration) -> list[str]:
    features = [feature for feature in configuration.features.values() if feature.mode != "off"]
    if not features:
        return []
    needed = [
        name for name, (_, hooks) in CALLBACKS.items() if not hooks or any(map(configuration.implementations, hooks))
    ]
    if any(feature.guards for feature in features):
        needed.append("pre_tool_call")
    return needed
