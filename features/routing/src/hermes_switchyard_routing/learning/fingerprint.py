"""What is kept of a request in order to know it again in other words. It holds no text."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hermes_switchyard import Embedder

from ..ranking import lexicon, weights
from ..ranking.index import Floats
from ..ranking.request import Request
from ..ranking.vectors import Rounded, likeness, rounded

_TERMS = 24
_BUCKETS = 2**16  # so few that a name or a number cannot be told from its bucket
_COMMON_TERM = 0.5


class Fingerprint(NamedTuple):
    terms: Mapping[int, float]
    """A sparse vector of unit length, by the terms' buckets."""
    embedder: str = weights.LEXICAL
    vector: Rounded | None = None

    @classmethod
    def of(cls, request: Request, embedder: Embedder | None) -> Fingerprint:
        found = [*request.terms, *request.glossed][:_TERMS]
        sizes = {zlib.crc32(term.encode()) % _BUCKETS: _COMMON_TERM + lexicon.word(term).rarity for term in found}
        length = math.hypot(*sizes.values())
        terms = {bucket: round(size / length, 2) for bucket, size in sizes.items()}
        return cls(terms, embedder.name, rounded(embedder.embed(request.to_embed))) if embedder else cls(terms)

    def overlap(self, other: Fingerprint) -> float:
        return sum(self.terms[bucket] * other.terms[bucket] for bucket in self.terms.keys() & other.terms.keys())

    def closeness(self, others: Sequence[Fingerprint]) -> Floats:
        """One row of `weights.REWORDING_SIGNALS` for each. Meaning is 0 unless both have this embedder's vector."""
        rows = np.zeros((len(others), len(weights.REWORDING_SIGNALS)))
        rows[:, 0] = [self.overlap(other) for other in others]
        if self.vector is not None and (alike := [at for at, other in enumerate(others) if self._compares(other)]):
            unit = self.vector / np.linalg.norm(self.vector.astype(float))
            rows[alike, 1] = likeness(np.array([others[at].vector for at in alike]), unit)
        return rows

    def rewords(self, others: Sequence[Fingerprint]) -> Floats:
        """For each, the log-odds that this is the same request."""
        tiers = [self.embedder if self._compares(other) else weights.LEXICAL for other in others]
        slopes = np.array([weights.shipped(tier).rewording for tier in tiers])
        return np.asarray(slopes[:, 0] + (slopes[:, 1:] * self.closeness(others)).sum(1))

    def _compares(self, other: Fingerprint) -> bool:
        if self.vector is None or other.vector is None:
            return False
        return other.embedder == self.embedder and other.vector.shape == self.vector.shape
