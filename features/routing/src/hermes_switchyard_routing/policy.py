"""The device's verdict on a message: load a skill, do nothing, or be unsure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from . import follow_ups, mentions
from .delivery import USUAL_ROOM
from .offer import Offer
from .ranking.request import Request, read
from .ranking.router import POINTERS, Match, Ranking
from .ranking.situation import Situation
from .skill import Skill

LOAD = 0.7
"""The probability of being right at which a short skill is loaded. `load_bar` asks more of a long one."""

_POINT, _POINT_UNDER_WAY = 0.2, 0.4
_WORTH_A_POINTER = 0.02
_SIBLING = 0.12

# In tokens of fresh input, at the usual prices: a cached token costs a tenth, and writing it a quarter more.
_CACHE_READ, _CACHE_WRITE = 0.1, 1.25
_ROUND_TRIP = 2_000  # rereading Hermes's prompt, and writing the call that opens the skill
_TOKENS_A_CALL = 500
_LATER_CALLS = 10


class Verdict(NamedTuple):
    action: Literal["load", "unsure", "nothing"]
    reason: str
    ranking: Ranking = Ranking()
    request: Request | None = None
    """The one that was ranked: for a follow-up, the one before."""

    @property
    def pointers(self) -> list[Skill]:
        """For a load, the others that could still be right."""
        if self.action == "nothing" or self.reason == "other_language":
            return []
        matches = self.ranking.matches[self.action == "load" : POINTERS]
        return [match.skill for match in matches if match.related and match.probability >= _WORTH_A_POINTER]


def load_bar(skill: Skill, situation: Situation) -> float:
    """A wrong load is paid for on every later call, and a right one saves one round trip. This is where they even."""
    later_calls = _LATER_CALLS + situation.calls  # work that has been long goes on for long
    cost = min(skill.chars, USUAL_ROOM) / 4 * (_CACHE_WRITE + _CACHE_READ * later_calls)
    saving = _ROUND_TRIP + _CACHE_READ * _TOKENS_A_CALL * situation.calls
    return max(LOAD, cost / (cost + saving))


def pointer_bar(situation: Situation) -> float:
    """The probability of a right skill among the first few at which they are worth a line each, or a question to Jev.

    A needless pointer does more harm in the middle of work, where the model may break off to open the skill.
    """
    return _POINT_UNDER_WAY if situation.messages else _POINT


def needs_no_catalog(request: Request, previous: str) -> bool:
    return follow_ups.is_small_talk(request) and not (previous and follow_ups.follows_on(request))


def judge(request: Request, previous: str, offer: Offer, refused: Sequence[str] = ()) -> Verdict:
    if needs_no_catalog(request, previous):
        return Verdict("nothing", "trivial_turn")
    wanted, unwanted = mentions.named_skills(request, offer.names)
    if wanted:
        if (skill := offer.names[wanted[0]]) is None:
            return Verdict("nothing", "named_skill_unavailable")
        return Verdict("load", "explicit_override", Ranking([Match(skill, 1.0)], "name"), request)
    if offer.situation.messages and mentions.corrects_routing(request.ask):
        return Verdict("nothing", "correction")
    refused = [*refused, *unwanted]
    verdict = Verdict("nothing", "trivial_turn")
    if not follow_ups.is_small_talk(request):
        verdict = _weigh(request, offer.rank(request, refused), offer.situation)
    if verdict.action != "load" and previous and follow_ups.follows_on(request):
        earlier = judge(read(previous), "", offer, refused)
        if earlier.action == "load" and _agrees(verdict, earlier, refused):
            return earlier._replace(reason="follow_up")
    return verdict


def _weigh(request: Request, ranking: Ranking, situation: Situation) -> Verdict:
    if not ranking.matches:
        return Verdict("nothing", "no_candidates", ranking, request)
    best, *rivals = ranking.matches
    if best.probability >= load_bar(best.skill, situation):
        if rivals and rivals[0].probability >= _SIBLING and not best.lesson:
            return Verdict("unsure", "close_siblings", ranking, request)
        return Verdict("load", "local_match", ranking, request)
    if ranking.promise >= pointer_bar(situation):
        return Verdict("unsure", "ambiguous_local_match", ranking, request)
    if request.foreign and len(request.terms) > 3:  # the device reads little of other languages
        return Verdict("unsure", "other_language", ranking, request)
    return Verdict("nothing", "no_local_match", ranking, request)


def _agrees(now: Verdict, earlier: Verdict, refused: Sequence[str]) -> bool:
    skill = earlier.ranking.matches[0].skill
    return skill.name.lower() not in refused and (not now.pointers or skill in now.pointers)
