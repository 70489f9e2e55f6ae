"""The device's verdict on a message: load a skill, do nothing, or be unsure."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from . import follow_ups, mentions
from .ranking.request import Request, read
from .ranking.router import POINTERS, Match, Ranking
from .skill import Skill

LOAD = 0.8
"""The probability of being right at which a skill is loaded."""
ASK = 0.25
"""The probability of a right skill among the first few at which Jev is worth a request."""
POINT = 0.12
"""And at which they are worth a line each."""

_WORTH_A_POINTER = 0.01

Rank = Callable[[Request, Sequence[str]], Ranking]
"""Ranks the skills on offer, less some by name."""


class Verdict(NamedTuple):
    action: Literal["load", "unsure", "nothing"]
    reason: str
    ranking: Ranking = Ranking()

    @property
    def pointers(self) -> list[Skill]:
        matches = self.ranking.matches[:POINTERS] if self.action != "nothing" else ()
        return [match.skill for match in matches if match.related and match.probability >= _WORTH_A_POINTER]


def needs_no_catalog(request: Request, previous: str) -> bool:
    return follow_ups.is_small_talk(request) and not (previous and follow_ups.follows_on(request))


def judge(request: Request, previous: str, names: Mapping[str, Skill | None], rank: Rank) -> Verdict:
    """`names` has every installed skill by its lower-case name: `None` for one that is not on offer."""
    if needs_no_catalog(request, previous):
        return Verdict("nothing", "trivial_turn")
    wanted, refused = mentions.named_skills(request, names)
    if wanted:
        skill = names[wanted[0]]
        if skill is None:
            return Verdict("nothing", "named_skill_unavailable")
        return Verdict("load", "explicit_override", Ranking([Match(skill, 1.0)], "name"))
    verdict = Verdict("nothing", "trivial_turn")
    if not follow_ups.is_small_talk(request):
        verdict = _weigh(request, rank(request, refused))
    if verdict.action != "load" and previous and follow_ups.follows_on(request):
        earlier = judge(read(previous), "", names, lambda asked, more: rank(asked, [*refused, *more]))
        if earlier.action == "load" and _agrees(verdict, earlier, refused):
            return earlier._replace(reason="follow_up")
    return verdict


def _weigh(request: Request, ranking: Ranking) -> Verdict:
    if not ranking.matches:
        return Verdict("nothing", "no_candidates")
    if ranking.confidence >= LOAD:
        return Verdict("load", "local_match", ranking)
    if ranking.promise >= POINT:
        return Verdict("unsure", "ambiguous_local_match", ranking)
    if request.foreign and len(request.terms) > 3:  # the device reads little of other languages
        return Verdict("unsure", "other_language", ranking)
    return Verdict("nothing", "no_local_match", ranking)


def is_worth_asking(verdict: Verdict) -> bool:
    return verdict.action == "unsure" and (verdict.reason == "other_language" or verdict.ranking.promise >= ASK)


def _agrees(now: Verdict, earlier: Verdict, refused: Sequence[str]) -> bool:
    skill = earlier.ranking.matches[0].skill
    return skill.name.lower() not in refused and (now.ranking.promise < ASK or skill in now.pointers)
