"""What this feature takes from Hermes's approval system. Where an ability is missing, the gate asks."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard import Internal, Internals, ToolCall, Turn
from hermes_switchyard.storage import dig

from .settings import PROVIDER

TOKEN_VARIABLE = "AUXILIARY_SWITCHYARD_API_KEY"  # Hermes hides names of this shape from terminal commands

INTERNALS = Internals()
_APPROVAL = "tools.approval, tools.approval_context, tools.approval_detection, tools.approval_smart"


def _waiver(name: str, *, optional: bool = False) -> Internal:
    return INTERNALS.add(f"{_APPROVAL}:{name}", "honouring Hermes's waivers", "the gate asks", optional=optional)


def _forecast(name: str, modules: str = _APPROVAL, *, optional: bool = False) -> Internal:
    purpose = "knowing whether Hermes will ask"
    return INTERNALS.add(f"{modules}:{name}", purpose, "you may be asked twice", optional=optional)


_SESSION_KEY = _waiver("get_current_session_key")
_IS_APPROVED = _waiver("is_approved")
_YOLO = _waiver("_YOLO_MODE_FROZEN")
_SESSION_YOLO = _waiver("is_current_session_yolo_enabled")
_CRON_MODE = _waiver("_get_cron_approval_mode")
_SINGLE_QUERY_MODE = _waiver("_get_single_query_approval_mode", optional=True)
_UNATTENDED_MODE = _waiver("_get_unattended_approval_mode", optional=True)
_PROMPTS = INTERNALS.add(
    "tools.approval:_run_approval_gate",
    "knowing whether a prompt will be shown",
    "with approvals off, calls are blocked",
)
_HARDLINE = _forecast("detect_hardline_command")
_DANGEROUS = _forecast("detect_dangerous_command")
_DENY_RULE = _forecast("_match_user_deny_rule")
_ALLOWLISTED = _forecast("_command_matches_permanent_allowlist")
_IN_GATEWAY = _forecast("_is_gateway_approval_context")
_IN_CLI = _forecast("_is_interactive_cli")
_SKIPS_GUARDS = _forecast("_should_skip_container_guards")
_HOST_ACCESS = _forecast("_docker_has_host_access", "tools.terminal_tool")
_SCAN = _forecast("check_command_security", "tools.tirith_security", optional=True)
_REACH_PARENT = "reaching the user from a subagent or a script", "its consequential calls are blocked"
_CHATS = INTERNALS.add("tools.approval:_gateway_notify_cbs", *_REACH_PARENT)
_PLUGINS = INTERNALS.add("hermes_cli.plugins:get_plugin_manager", *_REACH_PARENT)
_CLI = INTERNALS.add("hermes_cli.plugins:_cli_ref", *_REACH_PARENT, attribute=True)
_LOOK = "finding the folder that a command runs in", "no change to files is cleared"
_TERMINAL = INTERNALS.add("tools.terminal_tool:_get_env_config", *_LOOK)
_SESSION_FOLDER = INTERNALS.add("tools.terminal_tool:get_session_cwd", *_LOOK)
_SCRIPTS = "tools.code_execution_tool, tools.code_execution_env"
_SCRIPT_FOLDER = INTERNALS.add(f"{_SCRIPTS}:_resolve_child_cwd", *_LOOK)
_SCRIPT_MODE = INTERNALS.add(f"{_SCRIPTS}:_get_execution_mode", *_LOOK)
_PROCESSES = INTERNALS.add(
    "tools.process_registry:process_registry", "knowing what a process's input is for", "it is read as shell"
)
_ANSWER = "answering smart approval", "every flagged command asks"
_STRIP_COMMENTS = INTERNALS.add(f"{_APPROVAL}:_strip_shell_comments", _ANSWER[0], "a command with a comment asks")
_PROFILE = INTERNALS.add("providers.base:ProviderProfile", *_ANSWER)
_REGISTER = INTERNALS.add("providers:register_provider", *_ANSWER)
_KNOWN_PROVIDERS = INTERNALS.add("hermes_cli.auth:PROVIDER_REGISTRY", *_ANSWER)
_PROVIDER_ENTRY = INTERNALS.add("hermes_cli.auth:ProviderConfig", *_ANSWER)


class Terminal(NamedTuple):
    is_local: bool = False
    started_in: str = ""
    folder: str | None = None


def _call(internal: Internal, *args: object) -> Any:
    function = internal.find()
    return function(*args) if function else None


def _is_approved(key: str) -> bool:
    return bool(_call(_IS_APPROVED, _call(_SESSION_KEY), key))


def is_allowed(rule_key: str) -> bool:
    """Whether the user answered the gate's prompt with "session" or "always"."""
    return _is_approved(f"plugin_rule:{rule_key}")


def terminal(turn: Turn) -> Terminal:
    """Where the conversation's next command starts. Hermes keeps that by chat, or else by task."""
    try:
        config, recorded = _TERMINAL.find()(), _SESSION_FOLDER.find()
        keys = [key for key in (_SESSION_KEY.find()(default=""), turn.task) if key]
        is_local, start = config["env_type"] == "local", str(config["cwd"])
        folder = next(filter(None, map(recorded, keys)), start) if keys else None
    except Exception:  # these are Hermes's internals, and their signatures move
        return Terminal()
    if not is_local:
        return Terminal(folder=folder)
    return Terminal(
        True, str(Path(start).expanduser().absolute()), folder and str(Path(folder).expanduser().absolute())
    )


def script_folder(turn: Turn) -> str | None:
    """Where a local script starts. In `strict` mode that is a folder which does not exist yet."""
    try:
        folder = _SCRIPT_FOLDER.find()(_SCRIPT_MODE.find()(), "", task_id=turn.task)
    except Exception:  # these are Hermes's internals, and their signatures move
        return None
    return str(Path(folder).absolute()) if folder else None


def process_command(process_id: object) -> str:
    """What started a background process; empty if that is not known."""
    registry = _PROCESSES.find()
    return str(getattr(registry and registry.get(str(process_id)), "command", ""))


def can_be_answered(turn: Turn) -> bool:
    """Calls from a subagent or from inside `execute_code` have no user of their own, but can reach their parent's."""
    if turn.attended or (turn.id and turn.platform != "subagent"):
        return turn.attended
    return _call(_SESSION_KEY) in (_CHATS.find() or ()) or _CLI.of(_call(_PLUGINS)) is not None


def waiver(turn: Turn, *, attended: bool) -> str | None:
    """The reason code, if Hermes's own policy is to run a flagged call without asking."""
    if _YOLO.find() or _call(_SESSION_YOLO):
        return "yolo"
    # A cron job's subagents and scripts do not carry its platform.
    inherits = turn.platform in ("", "subagent") and os.environ.get("HERMES_CRON_SESSION")
    platform = "cron" if inherits else turn.platform
    mode = {"cron": _CRON_MODE, "cli": _SINGLE_QUERY_MODE}.get(platform, _UNATTENDED_MODE)
    return "unattended_approve" if not attended and platform and _call(mode) == "approve" else None


def drops_prompts(config: Mapping[str, Any]) -> bool:
    """With `approvals.mode: off`, a newer Hermes answers a plugin's question with yes, and shows it to nobody."""
    if approval_mode(config) not in ("off", "false"):
        return False
    code = getattr(_PROMPTS.find(), "__code__", None)
    return code is None or "_get_approval_mode" in code.co_names


def approval_mode(config: Mapping[str, Any]) -> str:
    # Hermes copies its whole configuration for each setting it looks up, so they are read here.
    return str(dig(config, ["approvals", "mode"])).strip().lower()


def will_block(call: ToolCall, config: Mapping[str, Any], *, drastic: bool) -> bool:
    """Only a `drastic` command is tried against Hermes's hard-line list, which is slow. It still blocks any other."""
    command, denies = str(call.args.get("command")), dig(config, ["approvals", "deny"])
    with suppress(Exception):  # these are Hermes's internals, and their signatures move
        if call.name == "terminal" and (
            (drastic and _HARDLINE.find()(command)[0]) or (denies and _call(_DENY_RULE, command))
        ):
            return not _is_sandboxed()
    return False


def will_flag(call: ToolCall, config: Mapping[str, Any]) -> bool:
    """Whether Hermes will put the call to the user or to its reviewer. Finding out may start its security scanner."""
    command, scans = reviewed_text(call), dig(config, ["security", "tirith_enabled"]) is not False
    with suppress(Exception):  # as above
        if command is None or _is_sandboxed():
            return False
        if call.name == "execute_code":
            return bool(_call(_IN_GATEWAY)) and not _is_approved("execute_code")
        has_user = _call(_IN_GATEWAY) or _call(_IN_CLI)
        return bool(has_user) and not _ALLOWLISTED.find()(command) and _is_flagged(command, scans)
    return False


def _is_sandboxed() -> bool:
    """Hermes skips its own checks in an isolated container."""
    config = _TERMINAL.find()()
    return bool(_SKIPS_GUARDS.find()(config["env_type"], has_host_access=_HOST_ACCESS.find()(config)))


def _is_flagged(command: str, scans: bool) -> bool:
    dangerous, key, _ = _DANGEROUS.find()(command)
    if dangerous and not _is_approved(key):
        return True
    scan = _call(_SCAN, command) if scans else None
    if scan is None:
        return False
    rule = (scan.get("findings") or [{}])[0].get("rule_id", "unknown")
    return scan["action"] in ("block", "warn") and not _is_approved(f"tirith:{rule}")


def reviewed_text(call: ToolCall) -> str | None:
    """The call as Hermes announces it for review; `None` for a tool that it does not review."""
    if call.name == "execute_code":
        return f"execute_code <<'PY'\n{call.args.get('code')}\nPY"
    return str(call.args.get("command")) if call.name == "terminal" else None


def as_reviewed(command: str) -> str:
    """The command as Hermes shows it to a reviewer: each line cut at its first `#`, even one that starts no comment."""
    return str(_call(_STRIP_COMMENTS, command) or command)


def can_register_provider() -> bool:
    return takes_a_client() or _KNOWN_PROVIDERS.find() is not None


def takes_a_client() -> bool:
    """Whether a provider can answer inside the process, with no server."""
    return hasattr(_PROFILE.find(), "create_client")


def register_client(create: Callable[[], object]) -> None:
    class Reviewer(_PROFILE.find()):  # type: ignore[misc]
        def create_client(self, **_: object) -> object:
            return create()

    os.environ[TOKEN_VARIABLE] = "unused"  # Hermes skips a provider that has no key
    profile = Reviewer(name=PROVIDER, display_name="Switchyard", env_vars=(TOKEN_VARIABLE,), base_url="switchyard://")
    profile.hidden = True  # it is no model to chat with
    _REGISTER.find()(profile)


def register_endpoint(url: str, token: str) -> None:
    """This Hermes reads `register_provider`'s list only before plugins load, so our own entry is added to its copy."""
    os.environ[TOKEN_VARIABLE] = token
    _KNOWN_PROVIDERS.find()[PROVIDER] = _PROVIDER_ENTRY.find()(
        PROVIDER, "Switchyard", auth_type="api_key", inference_base_url=url, api_key_env_vars=(TOKEN_VARIABLE,)
    )
