"""Which skills the router cannot tell apart by what their descriptions say."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from hermes_switchyard import Embedder
from hermes_switchyard.text.ranking import terms

from ..offer import Offer
from ..ranking import lexicon
from ..ranking.request import read
from ..skill import Skill

MAX_PAIRS = 500

_OVERLAP = 0.45
_LIKENESS = 0.78
_NEIGHBOURS = 3
_RIVAL = 0.05  # the lesser skill's probability, over the greater's
_BODY_CHARS = 4_000


class Pair(NamedTuple):
    first: int
    second: int
    overlap: float
    """The share of the two descriptions that they have in common, by how telling each word is."""


def suspects(skills: Sequence[Skill], embedder: Embedder | None) -> list[Pair]:
    """Each skill's nearest few by description, closest first. Trying every pair on the router would take hours."""
    described = [set(terms(skill.description)) for skill in skills]
    postings = defaultdict(list)
    for position, found in enumerate(described):
        for term in found:
            postings[term].append(position)
    having = {term: np.array(positions) for term, positions in postings.items()}
    weight = {term: 1 - 0.75 * lexicon.word(term).share for term in having}
    sizes = np.array([sum(map(weight.__getitem__, found)) for found in described])
    vectors = embedder.embed_many([s.description for s in skills], cache=True) if embedder and skills else None
    pairs = {}
    for position, found in enumerate(described):
        shared = np.zeros(len(skills))
        for term in found:
            shared[having[term]] += weight[term]
        overlaps = shared / (sizes + sizes[position] - shared)
        close = overlaps >= _OVERLAP
        if vectors is not None:
            close |= vectors @ vectors[position] >= _LIKENESS
        close[position] = False
        near = np.flatnonzero(close)
        for other in near[np.argsort(-overlaps[near], kind="stable")[:_NEIGHBOURS]].tolist():
            pairs[min(position, other), max(position, other)] = round(float(overlaps[other]), 2)
    return sorted((Pair(*two, overlap) for two, overlap in pairs.items()), key=lambda pair: -pair.overlap)


def confused(skills: Sequence[Skill], pairs: Sequence[Pair], embedder: Embedder | None) -> Iterator[Pair]:
    """Ask the router for what both descriptions promise. It is confused if neither skill clearly wins."""
    involved = sorted({position for pair in pairs for position in pair[:2]})
    offer = Offer.of([evolve(skills[at], body=skills[at].body[:_BODY_CHARS]) for at in involved], embedder)
    for pair in pairs:
        first, second = read(skills[pair.first].description), read(skills[pair.second].description)
        common = evolve(
            first,
            terms=[term for term in first.terms if term in second.terms],
            glossed=[term for term in first.glossed if term in second.glossed],
            pairs=[words for words in first.pairs if words in second.pairs],
            to_embed=f"{first.to_embed} {second.to_embed}",
        )
        both = np.isin(involved, pair[:2])
        if offer.router.rank(common, offer.situation, embedder, both).rivalry >= _RIVAL:
            yield pair
