"""Which skills Hermes would offer in a conversation."""

from __future__ import annotations

from typing import NamedTuple

from .. import _hermes
from ..skill import Skill


class Surroundings(NamedTuple):
    disabled: frozenset[str] = frozenset()
    tools: _hermes.Tools | None = None
    """`None` if they are not known, and then no skill is held back for them."""
    only: frozenset[str] = frozenset()
    """The user's list of candidates, if any."""


def is_offered(skill: Skill, here: Surroundings) -> bool:
    if skill.name in here.disabled or (here.only and skill.name not in here.only):
        return False
    return not skill.conditions or (_hermes.runs_here(skill.conditions) and _has_its_tools(skill, here.tools))


def _has_its_tools(skill: Skill, tools: _hermes.Tools | None) -> bool:
    return tools is None or all(
        present.issuperset(skill.conditions.get(f"requires_{kind}", ()))
        and present.isdisjoint(skill.conditions.get(f"fallback_for_{kind}", ()))
        for kind, present in (("tools", tools.names), ("toolsets", tools.toolsets))
    )
