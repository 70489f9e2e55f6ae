"""Rank passages by their chance of holding the answer, with weights fitted by `training/prefetch/fit.py`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from hermes_switchyard import Embedder
from hermes_switchyard.storage.weights import read_weights
from hermes_switchyard.text.ranking import STEMMER

from . import matching, meaning, regions
from .matching import Match
from .passages import Passage, Statement, split
from .question import Question
from .sources import Source
from .words import DATA

WEIGHTS, VERSION = DATA / "weights.json", 2
BY_WORDS = ("coverage", "coverage_behind", "length", "matched", "missing", "name_missing", "no_quantity")
BY_MEANING = (*BY_WORDS, "cosine", "cosine_behind")
INPUTS = {"terms": [STEMMER], "words": BY_WORDS, "meaning": BY_MEANING}

SURE = 0.75
"""A chance at which a second opinion is not worth its time."""


class Candidate(NamedTuple):
    passage: Passage
    statement: Statement
    chance: float
    signals: Mapping[str, float]

    @property
    def by_meaning(self) -> bool:
        return "cosine" in self.signals


class Ranking(NamedTuple):
    candidates: list[Candidate]
    """Best first."""
    unembedded: list[str]
    """Texts whose vectors would help the next question about these files."""


@cache
def weights() -> Mapping[str, Any]:
    return read_weights(WEIGHTS, version=VERSION, inputs=INPUTS)


def is_usable(embedder: Embedder, *, wait: bool = False) -> bool:
    return embedder.ready(wait=wait) and embedder.name == weights()["embedder"]


def rank(question: Question, sources: Sequence[Source], embedder: Embedder | None) -> Ranking:
    passages = [passage for region in regions.narrow(sources, question) for passage in split(*region)]
    matches = sorted(matching.match(question, passages), key=_chance, reverse=True)
    unembedded: list[str] = []
    if embedder and matches and question.text and is_usable(embedder):
        cosines, unembedded = meaning.similarities(embedder, question.text, matches, unsure=_chance(matches[0]) < SURE)
        closest = max(cosines.values(), default=0.0)
        for position, cosine in cosines.items():
            matches[position].signals.update(cosine=cosine, cosine_behind=closest - cosine)
    candidates = [Candidate(found.passage, found.statement, _chance(found), found.signals) for found in matches]
    return Ranking(sorted(candidates, key=lambda candidate: -candidate.chance), unembedded)


def _chance(found: Match) -> float:
    model = weights()["meaning" if "cosine" in found.signals else "words"]
    logit = model["bias"] + sum(model[name] * value for name, value in found.signals.items())
    return 1 / (1 + math.exp(-logit))
