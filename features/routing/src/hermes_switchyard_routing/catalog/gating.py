"""Which skills Hermes would offer in a conversation."""

from __future__ import annotations

from typing import NamedTuple

from .. import _hermes
from ..skill import Skill


class Surroundings(NamedTuple):
    disabled: frozenset[str] | None = frozenset()
    """`None` if they are not known, and then no skill is offered."""
    platform: str = ""
    tools: _hermes.Tools | None = None
    """`None` if they are not known, and then no skill is held back for them."""
    only: frozenset[str] = frozenset()
    """The user's list of candidates, if any."""


def is_offered(skill: Skill, load_name: str, here: Surroundings) -> bool:
    names = {skill.name, load_name}
    if here.disabled is None or names & here.disabled or (here.only and not names & here.only):
        return False
    if not skill.conditions:
        return True
    return _is_for(skill, here.platform) and _has_its_tools(skill, here.tools) and _hermes.runs_here(skill.conditions)


def may_change(skill: Skill) -> bool:
    """An app can be installed, or a worker's environment entered, while the skill's file stays the same."""
    return "requires_apps" in skill.conditions or "environments" in skill.conditions


def _is_for(skill: Skill, platform: str) -> bool:
    wanted = [name.lower() for name in skill.conditions.get("session_platforms", ())]
    return not (wanted and platform) or platform.lower() in wanted


def _has_its_tools(skill: Skill, tools: _hermes.Tools | None) -> bool:
    return tools is None or all(
        present.issuperset(skill.conditions.get(f"requires_{kind}", ()))
        and present.isdisjoint(skill.conditions.get(f"fallback_for_{kind}", ()))
        for kind, present in (("tools", tools.names), ("toolsets", tools.toolsets))
    )
