"""Rank a catalog for a request, and say how sure the ranking is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from hermes_switchyard import Embedder

from ..skill import Skill
from . import signals, weights
from .index import Index
from .request import Request
from .vectors import Vectors

POINTERS = 3

_CHANCE_LIKENESS = 0.15


class Match(NamedTuple):
    skill: Skill
    probability: float
    """That this skill is a right one for the request."""
    related: bool = True
    """It shares a word or some meaning with the request. In a small catalog even the best may not."""


@frozen
class Ranking:
    matches: Sequence[Match] = ()
    """The likeliest few, best first."""
    basis: str = "lexical"
    others: Sequence[Skill] = ()
    """The next best after `matches`, unscored."""
    rivalry: float = 0.0
    """The odds of the second skill against the first, given that one of them is right."""

    @property
    def confidence(self) -> float:
        return self.matches[0].probability if self.matches else 0.0

    @property
    def promise(self) -> float:
        """The probability that a right skill is among the first few."""
        return sum(match.probability for match in self.matches[:POINTERS])


@frozen(eq=False)
class Router:
    skills: Sequence[Skill]
    index: Index
    vectors: Vectors | None = None

    def rank(
        self, request: Request, embedder: Embedder | None = None, allowed: NDArray[np.bool_] | None = None
    ) -> Ranking:
        """Lexical, unless `embedder` is the one that made the vectors."""
        allowed = np.ones(len(self.skills), bool) if allowed is None else allowed
        if not (allowed.any() and request.words):
            return Ranking()
        tier, meaning, vector = weights.LEXICAL, None, None
        if embedder and self.vectors and self.vectors.embedder == embedder.name:
            tier, vector = embedder.name, embedder.embed(request.to_embed)
            meaning = self.vectors, vector
        fitted = weights.fitted()[tier]
        found = signals.gather(request, self.index, allowed, meaning)
        scores = weights.scores_of(found, fitted.order)
        best = np.argsort(-scores, kind="stable")
        evidence = weights.gate_input(found.skills[best], scores[best], found.request, fitted.intent(request, vector))
        judged = weights.softmax(fitted.gate(evidence))
        rivals = judged[weights.WRONG] * weights.softmax(scores[best[1:]]) if len(best) > 1 else []
        probabilities = np.minimum.accumulate([judged[weights.RIGHT], *rivals]).tolist()
        skills = [self.skills[position] for position in found.positions[best]]
        others = [self.skills[position] for position in found.others.tolist()]
        rivalry = float(np.exp(scores[best[1]] - scores[best[0]])) if len(best) > 1 else 0.0
        related = (found.skills[best, 0] > (_CHANCE_LIKENESS if meaning else 0)).tolist()
        matches = list(map(Match, skills, probabilities, related))
        return Ranking(matches, "hybrid" if meaning else "lexical", others, rivalry)
