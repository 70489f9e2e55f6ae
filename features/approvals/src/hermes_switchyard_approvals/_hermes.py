"""What this feature takes from Hermes's approval system. Where an ability is missing, the gate asks."""

from __future__ import annotations

import importlib
import os
import threading
from collections import deque
from collections.abc import Mapping
from functools import cache, wraps
from types import FunctionType
from typing import Any, Literal
from urllib.request import getproxies_environment

from hermes_switchyard import ToolCall, Turn, find_in_hermes

from .settings import PROVIDER, section

Handling = Literal["blocks", "asks", "reviews", "runs"]

_TOKEN_VARIABLE = "AUXILIARY_SWITCHYARD_API_KEY"  # Hermes hides names of this shape from terminal commands
_MODULES = ("tools.approval", "tools.approval_context", "tools.approval_detection", "tools.approval_smart")
_UNATTENDED_MODES = {"cron": "_get_cron_approval_mode", "cli": "_get_single_query_approval_mode"}
_REVIEWER = "_smart_approve"
_held: deque[str] = deque(maxlen=256)
_lock = threading.Lock()


@cache
def _find(name: str, modules: tuple[str, ...] = _MODULES) -> Any:
    found = (find_in_hermes(module, name) for module in modules)
    return next((member for member in found if member is not None), None)


def _call(name: str, *args: object) -> Any:
    function = _find(name)
    return function(*args) if function else None


def _is_approved(key: str) -> bool:
    return bool(_call("is_approved", _call("get_current_session_key"), key))


def can_be_answered(turn: Turn) -> bool:
    """Calls from a subagent or from inside `execute_code` have no user of their own, but can reach their parent's."""
    if turn.attended or (turn.id and turn.platform != "subagent"):
        return turn.attended
    manager = _find("get_plugin_manager", ("hermes_cli.plugins",))
    in_chat = _call("get_current_session_key") in (_find("_gateway_notify_cbs") or ())
    return in_chat or getattr(manager and manager(), "_cli_ref", None) is not None


def waiver(rule_key: str, turn: Turn, *, attended: bool) -> str | None:
    """The reason code, if Hermes's own policy is to run a flagged call without asking."""
    if _find("_YOLO_MODE_FROZEN") or _call("is_current_session_yolo_enabled"):
        return "yolo"
    if _is_approved(f"plugin_rule:{rule_key}"):
        return "remembered"
    # A cron job's subagents and scripts do not carry its platform.
    inherits = turn.platform in ("", "subagent") and os.environ.get("HERMES_CRON_SESSION")
    platform = "cron" if inherits else turn.platform
    if (
        not attended
        and platform
        and _call(_UNATTENDED_MODES.get(platform, "_get_unattended_approval_mode")) == "approve"
    ):
        return "unattended_approve"
    return None


def native_handling(call: ToolCall, config: Mapping[str, Any], *, drastic: bool) -> Handling:
    """What Hermes will do about a call if left alone. `reviews` means that it asks a model first, and can be held.

    Only a `drastic` command is tried against Hermes's hard-line list, which is slow. Hermes still blocks any other.
    """
    try:
        handling = _handling(call, config, drastic)
        return "runs" if handling == "reviews" and _reviewer_scope() is None else handling
    except Exception:  # these are Hermes's internals, and their signatures move
        return "runs"


def _handling(call: ToolCall, config: Mapping[str, Any], drastic: bool) -> Handling:
    if call.name not in ("terminal", "execute_code") or _is_sandboxed():
        return "runs"
    command = _reviewed_text(call)
    # Hermes copies its whole configuration for each setting it looks up, so read them here and skip what is unused.
    denies = section(config, "approvals").get("deny")
    if call.name == "terminal" and (
        (drastic and _find("detect_hardline_command")(command)[0])
        or (denies and _call("_match_user_deny_rule", command))
    ):
        return "blocks"
    scans = section(config, "security").get("tirith_enabled", True)
    in_gateway = _call("_is_gateway_approval_context")
    if call.name == "execute_code":
        flagged = in_gateway and not _is_approved("execute_code")
    else:
        prompts = in_gateway or _call("_is_interactive_cli")
        flagged = prompts and not _find("_command_matches_permanent_allowlist")(command) and _is_flagged(command, scans)
    modes: dict[str, Handling] = {"manual": "asks", "smart": "reviews"}
    return modes.get(str(section(config, "approvals").get("mode")).strip().lower(), "runs") if flagged else "runs"


def _is_sandboxed() -> bool:
    """Hermes skips its own checks in an isolated container."""
    terminal = ("tools.terminal_tool",)
    config = _find("_get_env_config", terminal)()
    host_access = _find("_docker_has_host_access", terminal)(config)
    return bool(_find("_should_skip_container_guards")(config["env_type"], has_host_access=host_access))


def _is_flagged(command: str, scans: bool) -> bool:
    dangerous, key, _ = _find("detect_dangerous_command")(command)
    if dangerous and not _is_approved(key):
        return True
    if not scans:
        return False
    scan = _find("check_command_security", ("tools.tirith_security",))(command)
    rule = (scan.get("findings") or [{}])[0].get("rule_id", "unknown")
    return scan["action"] in ("block", "warn") and not _is_approved(f"tirith:{rule}")


def _reviewed_text(call: ToolCall) -> str:
    return str(call.args["command"]) if call.name == "terminal" else f"execute_code <<'PY'\n{call.args['code']}\nPY"


def _reviewer_scope() -> dict[str, Any] | None:
    """The globals in which both of Hermes's guards look up their reviewer, which newer Hermes has moved."""
    first, second = (_scopes(_find(name)) for name in ("check_all_command_guards", "check_execute_code_guard"))
    return first[0] if len(first) == len(second) == 1 and first[0] is second[0] else None


@cache
def _scopes(guard: object) -> list[dict[str, Any]]:
    """Follows a guard's calls through the approval modules to the functions that call the reviewer."""
    reached, scopes = [guard], {}
    for function in reached:
        if isinstance(function, FunctionType) and function.__module__.startswith("tools.approval"):
            scope, names = function.__globals__, function.__code__.co_names
            if _REVIEWER in names and _REVIEWER in scope:
                scopes[id(scope)] = scope
            reached += [scope[name] for name in names if name in scope and scope[name] not in reached]
    return list(scopes.values())


def hold_for_user(call: ToolCall) -> None:
    """Have Hermes ask the user about this call even if its reviewer would approve it. A denial stands.

    No hook can overrule the reviewer, so it is wrapped, once.
    """
    scope: Any = _reviewer_scope()
    with _lock:
        _held.append(_reviewed_text(call))
        reviewer = scope[_REVIEWER]
        if getattr(reviewer, "held", None) is _held:
            return

        @wraps(reviewer)
        def cautious(command: str, *args: object, **keywords: object) -> object:
            with _lock:
                if held := command in _held:
                    _held.remove(command)
            verdict = reviewer(command, *args, **keywords)
            return "escalate" if held and verdict == "approve" else verdict

        cautious.held = _held  # type: ignore[attr-defined]
        scope[_REVIEWER] = cautious


def as_reviewed(command: str) -> str:
    """The command as Hermes shows it to a reviewer: each line cut at its first `#`, even one that starts no comment."""
    return str(_call("_strip_shell_comments", command) or command)


def can_register_provider() -> bool:
    return _find("PROVIDER_REGISTRY", ("hermes_cli.auth",)) is not None


def register_provider(url: str, token: str) -> None:
    os.environ[_TOKEN_VARIABLE] = token
    proxies = getproxies_environment()
    if {"http", "https", "all"} & proxies.keys() and "127.0.0.1" not in proxies.get("no", ""):
        # Hermes would send the command to the proxy, and then ask the main model when that failed.
        os.environ["NO_PROXY"] = os.environ["no_proxy"] = ",".join(filter(None, [proxies.get("no"), "127.0.0.1"]))
    auth = importlib.import_module("hermes_cli.auth")
    auth.PROVIDER_REGISTRY[PROVIDER] = auth.ProviderConfig(
        PROVIDER, "Switchyard", auth_type="api_key", inference_base_url=url, api_key_env_vars=(_TOKEN_VARIABLE,)
    )
