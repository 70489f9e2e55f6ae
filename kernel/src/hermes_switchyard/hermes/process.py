"""All that the kernel takes from Hermes's internals, which move between releases: each use is guarded."""

from __future__ import annotations

import importlib
import inspect
import os
import re
import sys
import threading
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from traceback import walk_stack
from typing import Any

# Surfaces with a person on them, besides the interactive CLI and the platforms that plugins add.
_CHAT_PLATFORMS = frozenset(
    {
        "acp",
        "bluebubbles",
        "desktop",
        "dingtalk",
        "discord",
        "email",
        "feishu",
        "matrix",
        "mattermost",
        "qqbot",
    }
    | {"relay", "signal", "slack", "sms", "telegram", "tui", "wecom", "wecom_callback", "weixin", "whatsapp"}
    | {"whatsapp_cloud", "yuanbao"}
)
_MACHINE_PLATFORMS = frozenset({"", "api_server", "cron", "homeassistant", "msgraph_webhook", "subagent", "webhook"})
_NO_CHAT_COMMANDS = frozenset({"doctor", "security", "skills", "status", "switchyard", "tools"})
_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")


@cache
def find(module: str, name: str) -> Any:
    """Something of Hermes's, or `None` if this Hermes has not got it."""
    try:
        return getattr(importlib.import_module(module), name, None)
    except Exception:
        return None


def home() -> Path:
    get_home = find("hermes_constants", "get_hermes_home")
    return Path(get_home() if get_home else os.environ.get("HERMES_HOME") or Path.home() / ".hermes")


def config() -> Mapping[str, Any]:
    """The serving profile's configuration, cached by Hermes until the file changes."""
    if load := find("hermes_cli.config", "load_config_readonly") or find("hermes_cli.config", "load_config"):
        return load() or {}
    from .config_file import read

    return read(home())


def secret(name: str) -> str:
    """A key of the serving profile. With no profile in scope, a multi-profile gateway has none to give."""
    try:
        return ((find("agent.secret_scope", "get_secret") or os.getenv)(name) or "").strip()
    except Exception:
        return ""


def known_secrets() -> list[str]:
    """The values of the profile's keys, so that one with no recognisable shape is masked too."""
    in_scope = find("agent.secret_scope", "current_secret_scope")
    scopes = (os.environ, (in_scope and in_scope()) or {})  # a scope holds only the profile's `.env`
    values = {scope.get(name, "").strip() for scope in scopes for name in list(scope) if _SECRET_VARIABLE.search(name)}
    return [value for value in values if len(value) >= 12]


@cache
def scrubber() -> Callable[[str], str] | None:
    """Hermes's scrubber, whatever the user's display preference, with URL credentials if it can do them."""
    scrub = find("agent.redact", "redact_sensitive_text")
    if scrub is None:
        return None
    accepted = inspect.signature(scrub).parameters
    return partial(scrub, **{option: True for option in ("force", "redact_url_credentials") if option in accepted})


def dispatch(ctx: Any, tool: str, args: dict[str, Any], **context: object) -> Any:
    if ctx is not None:
        return ctx.dispatch_tool(tool, args, **context)
    importlib.import_module("model_tools")  # outside Hermes's process, nothing has registered the tools yet
    return find("tools.registry", "registry").dispatch(tool, args, **context)


def interactive_cli(ctx: Any) -> Any:
    """The running interactive CLI. `chat -q` and `-z` report the same platform, but have none."""
    return getattr(getattr(ctx, "_manager", None), "_cli_ref", None)


def is_attended(ctx: Any, platform: str) -> bool:
    if platform in _MACHINE_PLATFORMS or is_housekeeping() or os.environ.get("HERMES_KANBAN_TASK"):
        return False
    if platform == "cli":
        return interactive_cli(ctx) is not None and not session_variable("HERMES_SINGLE_QUERY_SESSION")
    added = getattr(sys.modules.get("gateway.platform_registry"), "platform_registry", None)
    return platform in _CHAT_PLATFORMS or bool(added and added.is_registered(platform))


def is_housekeeping() -> bool:
    """Hermes's background review runs under the user's session id and platform.

    Newer Hermes calls hooks on worker threads, which get the review's context but not its thread's name.
    """
    in_review = getattr(sys.modules.get("tools.skill_provenance"), "is_background_review", bool)
    return in_review() or threading.current_thread().name == "bg-review"


def calling_agent() -> Any:
    """Hooks are not told. Newer Hermes keeps it in a context variable; 0.19 has it further up this thread's stack."""
    if bound := getattr(sys.modules.get("agent.subagent_lifecycle"), "get_active_subagent_parent", None):
        return bound()
    frames = (frame for frame, _ in walk_stack(inspect.currentframe()) if frame.f_code.co_name == "run_conversation")
    return next(filter(None, (frame.f_locals.get("self") for frame in frames)), None)


def session_variable(name: str) -> str:
    read = getattr(sys.modules.get("gateway.session_context"), "get_session_env", os.getenv)
    return str(read(name, "") or "")


def prompt_would_stall(ctx: Any) -> bool:
    """Under `chat -q`, an approval prompt waits 60 s for nobody."""
    unanswered = os.environ.get("HERMES_INTERACTIVE") and interactive_cli(ctx) is None
    return bool(unanswered and not os.environ.get("HERMES_YOLO_MODE"))


def run_last(ctx: Any, hook: str, callback: Callable[..., object]) -> None:
    """The first directive wins, so ours must come last or a question would hide another plugin's block."""
    hooks = getattr(getattr(ctx, "_manager", None), "_hooks", {})
    callbacks = hooks.get(hook, [])
    if callback in callbacks[:-1]:
        hooks[hook] = [*(other for other in callbacks if other is not callback), callback]


def will_chat() -> bool:
    """A guess at whether this process will run turns. A wrong "no" only delays warming up to the first one."""
    if "run_agent" in sys.modules or "cli" in sys.modules:
        return True
    words = sys.argv[1:]
    return "hermes_cli.main" in sys.modules and (not words or not {"chat", "gateway", "acp", "-z"}.isdisjoint(words))


def never_chats() -> bool:
    """Unlike `will_chat`, this is only true when certain."""
    return "hermes_cli.main" in sys.modules and not _NO_CHAT_COMMANDS.isdisjoint(sys.argv[1:2])


def session_of(event: Mapping[str, Any]) -> str:
    """The conversation that a callback belongs to. A background review gets one of its own."""
    session_id = str(event.get("session_id") or "")
    return f"{session_id}/review" if is_housekeeping() else session_id
