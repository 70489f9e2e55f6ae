"""What this process was started for."""

from __future__ import annotations

import sys

_NO_CHAT_COMMANDS = frozenset({"doctor", "security", "skills", "status", "switchyard", "tools"})


def is_hermes_command() -> bool:
    return "hermes_cli.main" in sys.modules


def will_chat() -> bool:
    """A guess at whether this process will run turns. A wrong "no" only delays warming up to the first one."""
    if "run_agent" in sys.modules or "cli" in sys.modules:
        return True
    words = sys.argv[1:]
    return is_hermes_command() and (not words or not {"chat", "gateway", "acp", "-z"}.isdisjoint(words))


def never_chats() -> bool:
    """Unlike `will_chat`, this is only true when certain."""
    return is_hermes_command() and not _NO_CHAT_COMMANDS.isdisjoint(sys.argv[1:2])
