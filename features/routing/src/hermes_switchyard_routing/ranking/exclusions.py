"""How far a request is one of the cases that a skill's author excludes."""

from __future__ import annotations

from collections.abc import Mapping, Set
from functools import lru_cache
from typing import NamedTuple

from hermes_switchyard.text.ranking import terms

from ..scope import scope_of
from ..skill import Skill

_SAYS_NOTHING = frozenset(terms("user want need ask skill use task request just simple general anything real live"))
_TELLING_TERMS = 2


class Excluded(NamedTuple):
    weight: float = 0.0
    """Of the request's terms that only the closest case has."""
    case: str = ""
    """Set if the request plainly is that case."""


def judge(skill: Skill, asked: Mapping[str, float], claimed: Set[str]) -> Excluded:
    """`asked` has the request's terms with their weights, and `claimed` those of them that the skill is for."""
    closest = Excluded()
    for case, telling in _telling_terms(skill.exclusions, skill.name, skill.description):
        shared = (telling & asked.keys()) - claimed
        weight = sum(asked[term] for term in shared)
        outweighs = len(shared) >= _TELLING_TERMS and weight > sum(asked[term] for term in claimed)
        if shared and (shared == telling or outweighs):
            return Excluded(weight, case)
        closest = max(closest, Excluded(weight))
    return closest


@lru_cache(maxsize=1024)
def _telling_terms(cases: tuple[str, ...], name: str, description: str) -> list[tuple[str, frozenset[str]]]:
    """Each case, with the terms that set it apart from what the skill is for."""
    usual = _SAYS_NOTHING.union(terms(f"{name} {scope_of(description, '').description}"))
    return [(case, frozenset(terms(case)) - usual) for case in cases]
