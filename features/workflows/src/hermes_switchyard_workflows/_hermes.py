"""What workflows take from Hermes in order to use it as a library."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any

from hermes_switchyard import Internal, Internals, UsageError

INTERNALS = Internals()
_NO_RUN = "`run` fails"
_AGENT = INTERNALS.add("run_agent:AIAgent", "running a step", _NO_RUN)
_REQUEST_DUMP = INTERNALS.add(
    "agent.session_persistence, run_agent:_dump_api_request_debug",
    "keeping a failed request off the disk",
    "Hermes may write it there",
    attribute=True,
)
_QUIET = INTERNALS.add(
    "agent.agent_init:suppress_status_output", "a quiet run", "Hermes prints its status lines", attribute=True
)
_PROVIDER = INTERNALS.add("hermes_cli.runtime_provider:resolve_runtime_provider", "finding a step's provider", _NO_RUN)
_PARSE_EFFORT = INTERNALS.add("hermes_constants:parse_reasoning_effort", "a step's own effort", "such a step fails")
_USERS_EFFORT = INTERNALS.add(
    "hermes_constants:resolve_reasoning_config", "the user's effort", "steps run at the provider's default"
)
_DISCOVER = INTERNALS.add(
    "hermes_cli.plugins:discover_plugins", "checking toolsets", "a file that names one is refused"
)
_TOOLSETS = INTERNALS.add("toolsets:get_toolset_names", "checking toolsets", "a file that names one is refused")
_RESOLVE_TOOLSET = INTERNALS.add("toolsets:resolve_toolset", "noticing a toolset with no usable tools", _NO_RUN)
_SET_INTERACTIVE = INTERNALS.add(
    "tools.approval_context, tools.approval:set_hermes_interactive_context", "refusing dangerous commands", _NO_RUN
)
_SET_APPROVER = INTERNALS.add("tools.terminal_tool:set_approval_callback", "refusing dangerous commands", _NO_RUN)


def require() -> None:
    if not find_spec("run_agent"):
        raise UsageError("Hermes is not installed in this Python environment. Use `hermes switchyard …`.")


def toolsets() -> list[str]:
    require()
    _needed(_DISCOVER)()
    return [*_needed(_TOOLSETS)(), "all"]


def tools_of(toolset: str) -> list[str]:
    return list(_needed(_RESOLVE_TOOLSET)(toolset))


def new_agent(**options: object) -> Any:
    # After an HTTP error Hermes's own class would write the request, with part of the key, to disk.
    discreet = type("StepAgent", (_needed(_AGENT),), {_REQUEST_DUMP.name: lambda *_, **__: None})
    agent = discreet(**options)
    setattr(agent, _QUIET.name, True)
    return agent


def provider(**wanted: object) -> Mapping[str, Any]:
    return dict(_needed(_PROVIDER)(**wanted))


def reasoning_config(effort: str | None, config: Mapping[str, Any], model: str) -> object:
    """As a library Hermes ignores the configured effort unless it is passed in."""
    if effort:
        return _needed(_PARSE_EFFORT)(effort)
    configured = _USERS_EFFORT.find()
    return configured(dict(config), model) if configured else None


def answer_prompts(answer: Callable[..., str]) -> None:
    """On this thread, have `answer` stand in for a user who is asked to approve a command."""
    _needed(_SET_INTERACTIVE)(True)
    _needed(_SET_APPROVER)(answer)


def _needed(internal: Internal) -> Any:
    if (found := internal.find()) is None:
        raise UsageError(f"this Hermes has no {internal}, which is needed for {internal.purpose}")
    return found
