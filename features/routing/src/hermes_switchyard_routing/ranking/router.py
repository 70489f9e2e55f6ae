"""Rank a catalog for a request, and say how sure the ranking is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from attrs import Factory, frozen
from numpy.typing import NDArray

from hermes_switchyard import Embedder

from ..skill import Skill
from . import calibration, signals, weights
from .index import Floats, Index
from .request import Request
from .situation import Situation
from .vectors import Vectors

POINTERS = 3

_CHANCE_LIKENESS = 0.15
_LEAD_SHARPNESS = 4  # so that only a near tie is held back


class Match(NamedTuple):
    skill: Skill
    probability: float
    """That this skill is a right one for the request."""
    related: bool = True
    """It shares a word or some meaning with the request. In a small catalog even the best may not."""
    shared: Sequence[str] = ()
    """The request's terms that the skill is said to be for."""
    lesson: str = ""
    """The kind of the last lesson that moved its probability, if one did."""


@frozen
class Ranking:
    matches: Sequence[Match] = ()
    """The likeliest few, best first."""
    basis: str = "lexical"
    others: Sequence[Skill] = ()
    """The next best after `matches`, unscored."""
    rivalry: float = 0.0
    """The odds of the second skill against the first, given that one of them is right."""
    ruled_out: Mapping[str, str] = Factory(dict)
    """By name: why a skill that looked likely is not among the matches."""

    @property
    def confidence(self) -> float:
        return self.matches[0].probability if self.matches else 0.0

    @property
    def promise(self) -> float:
        """The probability that a right skill is among the first few."""
        return sum(match.probability for match in self.matches[:POINTERS] if match.related)


@frozen(eq=False)
class Router:
    skills: Sequence[Skill]
    index: Index
    vectors: Vectors | None = None

    def rank(
        self, request: Request, situation: Situation, embedder: Embedder | None, allowed: NDArray[np.bool_]
    ) -> Ranking:
        """Lexical, unless `embedder` is the one that made the vectors."""
        if not (allowed.any() and request.words):
            return Ranking()
        queries = signals.queries_of(request, self.index)  # first: another feature may be embedding this text
        meaning = None
        if embedder and self.vectors and self.vectors.embedder == embedder.name:
            meaning = signals.Meaning(self.vectors, embedder.embed(request.to_embed))
        fitted = weights.shipped(meaning.catalog.embedder if meaning else weights.LEXICAL)
        found = signals.gather(request, queries, situation, self.skills, self.index, allowed, meaning)
        ruled_out = {self.skills[position].name: why for position, why in found.ruled_out.items()}
        if not len(found.positions):
            return Ranking(ruled_out=ruled_out)

        scores = weights.scores_of(found, fitted.order)
        best = np.argsort(-scores, kind="stable")
        intents = fitted.intents(request, meaning.request if meaning else None)
        evidence = weights.gate_input(found.skills[best], scores[best], found.request, intents)
        probabilities = _probabilities(weights.softmax(fitted.gate(evidence)), scores[best])
        first, shared = self.skills[found.positions[best[0]]], found.shared[best[0]]
        probabilities = calibration.corrected(
            probabilities, first, shared, request, situation, multilingual=fitted.multilingual
        )
        is_related = found.skills[:, 0] > (_CHANCE_LIKENESS if meaning else 0)
        matches = [
            Match(self.skills[found.positions[at]], probability, bool(is_related[at]), found.shared[at])
            for at, probability in zip(best.tolist(), probabilities, strict=True)
        ]
        return Ranking(
            matches=matches,
            basis="hybrid" if meaning else "lexical",
            others=[self.skills[position] for position in found.others.tolist()],
            rivalry=float(np.exp(scores[best[1]] - scores[best[0]])) if len(best) > 1 else 0.0,
            ruled_out=ruled_out,
        )


def _probabilities(judged: Floats, scores: Floats) -> list[float]:
    """The first can be no surer than its lead allows. The rivals share the chance that it is the wrong one."""
    needed = judged[weights.RIGHT] + judged[weights.WRONG]
    first = min(judged[weights.RIGHT], needed * weights.softmax(_LEAD_SHARPNESS * scores)[0])
    rivals = (needed - first) * weights.softmax(scores[1:]) if len(scores) > 1 else []
    return list(map(float, np.minimum.accumulate([first, *rivals])))
