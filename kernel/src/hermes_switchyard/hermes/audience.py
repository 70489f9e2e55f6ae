"""Who is there: a person, a program, or Hermes tidying up after a turn."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from typing import Any

from . import internals

# Surfaces with a person on them, besides the interactive CLI and the platforms that plugins add.
_CHAT_PLATFORMS = frozenset(
    {"acp", "bluebubbles", "desktop", "dingtalk", "discord", "email", "feishu", "matrix", "mattermost", "qqbot"}
    | {"relay", "signal", "slack", "sms", "telegram", "tui", "wecom", "wecom_callback", "weixin", "whatsapp"}
    | {"whatsapp_cloud", "yuanbao"}
)
_MACHINE_PLATFORMS = frozenset({"", "api_server", "cron", "homeassistant", "msgraph_webhook", "subagent", "webhook"})


def interactive_cli(ctx: Any) -> Any:
    """The running interactive CLI. `chat -q` and `-z` report the same platform, but nobody is at the keyboard."""
    return None if _is_single_query() else internals.CLI.of(internals.PLUGIN_MANAGER.of(ctx))


def is_attended(ctx: Any, platform: str) -> bool:
    if platform in _MACHINE_PLATFORMS or is_housekeeping() or os.environ.get("HERMES_KANBAN_TASK"):
        return False
    if platform == "cli":
        return interactive_cli(ctx) is not None
    added = internals.PLATFORMS.loaded()
    return platform in _CHAT_PLATFORMS or bool(added and added.is_registered(platform))


def prompt_would_stall(ctx: Any) -> bool:
    """Under `chat -q`, an approval prompt waits 60 s for nobody. A Hermes that marks such runs answers it itself."""
    if _is_single_query() or os.environ.get("HERMES_YOLO_MODE"):
        return False
    return bool(os.environ.get("HERMES_INTERACTIVE")) and interactive_cli(ctx) is None


def is_housekeeping() -> bool:
    """Hermes's background review runs under the user's session id and platform.

    Newer Hermes calls hooks on worker threads, which get the review's context but not its thread's name.
    """
    in_review = internals.IN_REVIEW.loaded() or bool
    return in_review() or threading.current_thread().name == "bg-review"


def session_of(event: Mapping[str, Any]) -> str:
    """The conversation that a callback belongs to. A background review gets one of its own."""
    session_id = str(event.get("session_id") or "")
    return f"{session_id}/review" if is_housekeeping() else session_id


def _is_single_query() -> bool:
    read = internals.SESSION_VARIABLE.loaded() or os.getenv
    return bool(read("HERMES_SINGLE_QUERY_SESSION", ""))
