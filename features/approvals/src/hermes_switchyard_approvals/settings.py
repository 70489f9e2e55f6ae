"""The feature's settings, and those of Hermes's that it reads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from hermes_switchyard import setting
from hermes_switchyard.storage import dig

PROVIDER = "switchyard-approvals"


@frozen
class Settings:
    consequential_tool_gate: bool = setting(False, "Ask before a tool call that destroys, publishes or spends.")
    smart_approval_provider: bool = setting(
        False, f"Answer Hermes's smart approval. Also set `auxiliary.approval.provider: {PROVIDER}`."
    )
    approval_deadline_seconds: float = setting(1.0, "How long to wait for Jev about one call.", between=(0.1, 1.8))
    approval_read_only_commands: tuple[str, ...] = setting((), "Your own rules for commands that only read.")
    approval_reversible_commands: tuple[str, ...] = setting((), "Your own rules for commands that need no prompt.")
    approval_consequential_commands: tuple[str, ...] = setting((), "Your own rules for commands to ask about.")

    @property
    def rules(self) -> tuple[tuple[str, ...], ...]:
        return self.approval_read_only_commands, self.approval_reversible_commands, self.approval_consequential_commands


def is_selected(config: Mapping[str, Any]) -> bool:
    """Whether Hermes sends its smart approvals to this provider."""
    return str(dig(config, ["auxiliary", "approval", "provider"])).strip().lower() == PROVIDER
