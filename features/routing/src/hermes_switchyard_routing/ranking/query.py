"""A request's terms, weighed against a catalog: BM25F, with typing slips corrected."""

from __future__ import annotations

import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import lexicon
from .index import Floats, Index

_SATURATION = 1.5
_PRIOR_SKILLS = 30  # a small catalog says little about which words are common, so typical skills stand in
_RAREST_SHARE = 1 / 250
_CORRECTED_TERMS = 4


class Query(NamedTuple):
    """Terms of the request. The arrays are by term."""

    texts: Sequence[str]
    weights: Floats
    rarities: Floats
    known: NDArray[np.bool_]
    scores: Floats
    """BM25F, by skill."""


def weigh(texts: Sequence[str], boosts: Sequence[float], index: Index) -> Query:
    starts, ends = index.spans(texts)
    rarities, usual_shares = np.array([lexicon.word(text) for text in texts]).reshape(-1, 2).T
    shares = (ends - starts + _PRIOR_SKILLS * usual_shares) / (len(index) + _PRIOR_SKILLS)
    weights = np.log(np.clip(shares, _RAREST_SHARE, 0.9)) / np.log(_RAREST_SHARE) * boosts
    scores = np.zeros(len(index))
    for weight, start, end in zip(weights, starts, ends, strict=True):
        if end > start:
            positions, frequencies = index.frequencies(start, end)
            scores[positions] += weight * saturated(frequencies)
    return Query(texts, weights, rarities, ends > starts, scores)


def corrected(texts: Sequence[str], index: Index) -> list[str]:
    """Replace a word that neither English nor the catalog has with the catalog's commonest one slip away."""
    starts, ends = index.spans(texts)
    unknown = [
        text
        for text, having in zip(texts, ends - starts, strict=True)
        if not having and 5 <= len(text) <= 14 and text.isascii() and text.isalpha() and lexicon.word(text).rarity == 1
    ]
    corrections = {}
    for text in unknown[:_CORRECTED_TERMS]:
        cuts = [(text[:at], text[at:]) for at in range(1, len(text))]
        slips = [head + tail[1:] for head, tail in cuts]
        slips += [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-1]]
        slips += [head + letter + tail for head, tail in cuts for letter in string.ascii_lowercase]
        starts, ends = index.spans(slips)
        if (ends > starts).any():
            corrections[text] = slips[np.argmax(ends - starts)]
    return [corrections.get(text, text) for text in texts]


def saturated(frequencies: Floats) -> Floats:
    return frequencies / (frequencies + _SATURATION)
