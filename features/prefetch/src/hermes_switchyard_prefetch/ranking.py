"""Rank passages by their chance of holding the answer, with weights fitted by `training/prefetch/fit.py`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from hermes_switchyard import Embedder
from hermes_switchyard.storage.weights import read_weights
from hermes_switchyard.text.ranking import STEMMER

from . import matching, meaning, recency, regions
from .matching import Match
from .passages import Passage, Statement, split
from .question import Question
from .sources import Source
from .words import DATA

WEIGHTS, VERSION = DATA / "weights.json", 3
BY_WORDS = ("coverage", "coverage_behind", "length", "matched", "missing", "name_missing", "no_quantity")
BY_MEANING = (*BY_WORDS, "cosine", "cosine_behind")
INPUTS = {"terms": [STEMMER], "words": BY_WORDS, "meaning": BY_MEANING}

SURE = 0.75
"""A chance at which a second opinion is not worth its time."""
_AS_WELL = 0.9  # of the best coverage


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
    return embedder.ready(wait=wait) and embedder.name in weights()["meaning"]


def rank(question: Question, sources: Sequence[Source], embedder: Embedder | None) -> Ranking:
    if not question.topics:
        entries = map(recency.latest_entry, sources)
        return Ranking([Candidate(entry, entry.statements[0], 1.0, {}) for entry in entries], [])
    passages = [passage for region in regions.narrow(sources, question) for passage in split(*region)]
    matches = sorted(matching.match(question, passages), key=_chance, reverse=True)
    unembedded: list[str] = []
    name = embedder.name if embedder else ""
    text = question.unglossed if name in weights()["multilingual"] else question.text
    if embedder and matches and text and is_usable(embedder):
        cosines, unembedded = meaning.similarities(embedder, text, matches, unsure=_chance(matches[0]) < SURE)
        closest = max(cosines.values(), default=0.0)
        for position, cosine in cosines.items():
            matches[position].signals.update(cosine=cosine, cosine_behind=closest - cosine)
    candidates = [Candidate(found.passage, found.statement, _chance(found, name), found.signals) for found in matches]
    candidates.sort(key=lambda candidate: -candidate.chance)
    return Ranking(_latest_first(candidates) if question.wants_latest and candidates else candidates, unembedded)


def _latest_first(ranked: list[Candidate]) -> list[Candidate]:
    """The entries that match about as well as the best keep their places and chances, but go from newest to oldest."""
    best = ranked[0]
    enough = _AS_WELL * best.signals["coverage"]
    places = [
        place
        for place, candidate in enumerate(ranked)
        if candidate.passage.source is best.passage.source and candidate.signals["coverage"] >= enough
    ]
    if not enough:  # found by meaning alone: only entries of about the same chance are alike
        places = [place for place in places if ranked[place].chance >= _AS_WELL * best.chance]
    by_age = sorted((ranked[place] for place in places), key=lambda candidate: candidate.passage.start)
    reordered = ranked.copy()
    if not recency.is_newest_first(best.passage.source):
        by_age.reverse()
    for place, candidate in zip(places, by_age, strict=True):
        reordered[place] = candidate._replace(chance=ranked[place].chance)
    return reordered


def _chance(found: Match, embedder: str = "") -> float:
    model = weights()["meaning"][embedder] if "cosine" in found.signals else weights()["words"]
    logit = model["bias"] + sum(model[name] * value for name, value in found.signals.items())
    return 1 / (1 + math.exp(-logit))
