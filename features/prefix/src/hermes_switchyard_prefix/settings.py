"""The feature's settings."""

from __future__ import annotations

from attrs import frozen

from hermes_switchyard import Kit, setting


@frozen
class Settings:
    whole_tools: tuple[str, ...] = setting(
        (), "Tools that keep their whole definition, as names or wildcards such as `mcp__github__*`. `*` keeps all."
    )
    short_skill_index: bool = setting(True, "List stock skills that were never used by name alone.")


PrefixKit = Kit[Settings]
