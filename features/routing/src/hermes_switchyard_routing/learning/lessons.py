"""Lessons, and how they bend a ranking. Each bears only on requests like its own, so a mistaken one stays small."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from attrs import evolve, frozen

from ..ranking.router import Match, Ranking
from ..skill import Skill
from .fingerprint import Fingerprint

MAX_LESSONS = 300
MAX_NEVER = 1_000

Kind = Literal["use", "wrong", "opened"]

# How far a lesson moves a request that is surely its own. The model opens skills on slight grounds, so it takes two.
_SAY: Mapping[Kind, float] = {"use": 0.99, "wrong": 1.0, "opened": 0.5}
_NEGLIGIBLE = 0.15
_SURE = (0.7, 0.95)
_MOST_RESISTANCE = 5.5
_SAME_REQUEST = 0.98


class Lesson(NamedTuple):
    kind: Kind
    skill: str
    request: Fingerprint


@frozen(eq=False)
class Lessons:
    taught: tuple[Lesson, ...] = ()
    """Oldest first."""
    never: tuple[str, ...] = ()
    """Skills that are to load only when they are named."""

    def add(self, lesson: Lesson) -> Lessons:
        """A correction replaces what was learned about the same request and skill."""
        taught = [old for old in self.taught if lesson.kind == "opened" or not _is_same(old, lesson)]
        taught.append(lesson)
        if len(taught) > MAX_LESSONS:  # what the user said outlasts what the model did
            del taught[next((at for at, old in enumerate(taught) if old.kind == "opened"), 0)]
        never = self.without(lesson.skill).never if lesson.kind == "use" else self.never
        return Lessons(tuple(taught), never)

    def banning(self, name: str) -> Lessons:
        rest = self.without(name)
        return evolve(rest, never=(*rest.never, name)[-MAX_NEVER:])

    def without(self, name: str) -> Lessons:
        taught = tuple(lesson for lesson in self.taught if lesson.skill != name)
        return Lessons(taught, tuple(other for other in self.never if other != name))

    def apply(self, ranking: Ranking, request: Fingerprint, skills: Mapping[str, Skill]) -> Ranking:
        """`skills` are those that may be chosen, by name. Of lessons that disagree the later wins, the user's first."""
        log_odds = request.rewords([lesson.request for lesson in self.taught]) - _resistance(ranking.confidence)
        chances = (1 / (1 + np.exp(-log_odds))).tolist()
        bearing = [
            (lesson, chance * _SAY[lesson.kind])
            for lesson, chance in zip(self.taught, chances, strict=True)
            if chance > _NEGLIGIBLE and lesson.skill in skills
        ]
        if not bearing:
            return ranking
        matches = {match.skill.name: match for match in ranking.matches}
        for lesson, say in sorted(bearing, key=lambda pair: pair[0].kind != "opened"):
            match = matches.get(lesson.skill) or Match(skills[lesson.skill], 0.0)
            probability = match.probability * (1 - say)
            if lesson.kind != "wrong":
                matches = {name: m._replace(probability=m.probability * (1 - say)) for name, m in matches.items()}
                probability += say
            matches[lesson.skill] = match._replace(probability=probability, related=True, lesson=lesson.kind)
        others = [skill for skill in ranking.others if skill.name not in matches]
        ruled_out = {name: why for name, why in ranking.ruled_out.items() if name not in matches}
        best_first = sorted(matches.values(), key=lambda match: -match.probability)
        return evolve(ranking, matches=best_first, others=others, ruled_out=ruled_out)


def _resistance(confidence: float) -> float:
    """A sure match gives way only to a lesson about nearly the same request. In log-odds."""
    return float(np.interp(confidence, _SURE, (0, _MOST_RESISTANCE)))


def _is_same(old: Lesson, new: Lesson) -> bool:
    return old.skill == new.skill and old.request.overlap(new.request) >= _SAME_REQUEST
