"""The evidence for each of a request's likeliest skills, as numbers that mean the same in any catalog."""

from __future__ import annotations

import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_switchyard import MAX_OPTIONS

from . import lexicon
from .index import BODY, CUES, DESCRIPTION, EXAMPLES, FIELD_NAMES, NAME, TAGS, Floats, Index, Positions
from .request import Request
from .vectors import Vectors, likeness

CANDIDATES = 12
REQUEST_SIGNALS = ("words", "term_weight", "share_known", "has_paste", "conceptual", "foreign", "catalog_size")

_BY_WORDS = (
    "blend", *(f"in_{name}" for name in FIELD_NAMES), "share_matched", "share_in_head", "share_anywhere",
    "rare_matched", "best_term", "rarest_in_head", "rarest_in_name", "rarest_missing", "destination_missing",
    "destination_in_head", "terms_in_head", "terms_anywhere", "name_share", "rare_name_share", "pairs_in_head",
    "pairs_anywhere", "body_length", "description_length", "has_examples", "asked", "asked_of_best", "pasted",
    "pasted_of_best",
)  # fmt: skip
_BY_MEANING = ("like_whole", "behind_on_whole", "like_summary", "behind_on_summary", "like_everything")
_SATURATION = 1.5
_PRIOR_SKILLS = 30  # a small catalog says little about which words are common, so typical skills stand in
_RAREST_SHARE = 1 / 250
_GLOSS_WEIGHT = 0.7
_PASTED_WEIGHT = 0.3
_LEXICAL_WEIGHT = 0.12
_CORRECTED_TERMS = 4
_HEAD = [NAME, DESCRIPTION, TAGS, CUES]


class Signals(NamedTuple):
    positions: Positions
    """The candidates."""
    skills: Floats
    """One row for each. The first column is the plain blend of words and meaning that shortlisted it."""
    request: Floats
    bare: bool
    """No candidate has a body."""
    others: Positions
    """The next best, as many as one question to Jev can hold."""


class _Terms(NamedTuple):
    """Terms of the request. The arrays are by term."""

    texts: Sequence[str]
    weights: Floats
    rarities: Floats
    known: NDArray[np.bool_]
    scores: Floats
    """BM25F, by skill."""


def gather(
    request: Request, index: Index, allowed: NDArray[np.bool_], meaning: tuple[Vectors, Floats] | None = None
) -> Signals:
    """`meaning` is the catalog's vectors and the request's. At least one skill must be allowed."""
    own = request.terms if request.foreign else _corrected(request.terms, index)
    gloss_weight = 1 if request.foreign else _GLOSS_WEIGHT
    asked = _weigh([*own, *request.glossed], [1] * len(own) + [gloss_weight] * len(request.glossed), index)
    pasted = _weigh(request.pasted, [1] * len(request.pasted), index)
    lexical = asked.scores + _PASTED_WEIGHT * pasted.scores
    similarities = likeness(meaning[0].wholes, meaning[1]) if meaning else np.zeros(len(index))
    blend = np.where(allowed, _LEXICAL_WEIGHT * lexical + similarities, -np.inf)
    shortlist = np.argsort(-blend, kind="stable")[: min(MAX_OPTIONS, allowed.sum())]
    positions = shortlist[:CANDIDATES]

    columns = {"blend": blend[positions], **_by_words(request, asked, index, positions)}
    for name, scores in (("asked", asked.scores), ("pasted", pasted.scores)):
        columns[name] = scores[positions]
        columns[f"{name}_of_best"] = scores[positions] / (scores[allowed].max() + 0.2)
    if meaning:
        columns |= _by_meaning(*meaning, similarities, positions)
    skills = np.array([columns[name] for name in skill_signals(bool(meaning))], np.float32).T
    about = _about(request, asked, int(allowed.sum()))
    bare = not index.lengths[positions, BODY].any()
    in_order = np.array([about[name] for name in REQUEST_SIGNALS], np.float32)
    return Signals(positions, skills, in_order, bare, shortlist[CANDIDATES:])


def skill_signals(by_meaning: bool) -> tuple[str, ...]:
    return _BY_WORDS + _BY_MEANING if by_meaning else _BY_WORDS


def _weigh(texts: Sequence[str], boosts: Sequence[float], index: Index) -> _Terms:
    starts, ends = index.spans(texts)
    rarities, usual_shares = np.array([lexicon.word(text) for text in texts]).reshape(-1, 2).T
    shares = (ends - starts + _PRIOR_SKILLS * usual_shares) / (len(index) + _PRIOR_SKILLS)
    weights = np.log(np.clip(shares, _RAREST_SHARE, 0.9)) / np.log(_RAREST_SHARE) * boosts
    scores = np.zeros(len(index))
    for weight, start, end in zip(weights, starts, ends, strict=True):
        if end > start:
            positions, frequencies = index.frequencies(start, end)
            scores[positions] += weight * _saturated(frequencies)
    return _Terms(texts, weights, rarities, ends > starts, scores)


def _corrected(texts: Sequence[str], index: Index) -> list[str]:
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


def _by_words(request: Request, asked: _Terms, index: Index, positions: Positions) -> dict[str, Floats]:
    # Each of these is by term, then candidate, then field.
    counts = index.lookup(asked.texts, positions)
    scaled = counts * index.scales[positions]
    strength = _saturated(scaled.sum(2))
    anywhere = counts.any(2)
    in_head = counts[..., _HEAD].any(2)
    in_name = counts[..., NAME] > 0
    paired = index.lookup(request.pairs, positions)

    weights, rarities = asked.weights[:, None], asked.rarities[:, None]
    rare_weights = weights * rarities
    total = asked.weights.sum() + 0.5
    is_destination = np.array([text in request.destinations for text in asked.texts]).reshape(-1, 1)
    lengths = index.lengths[positions]
    name_words = (lengths[:, NAME] + 1) / 2  # the length counts pairs too
    name_share = np.minimum(in_name.sum(0) / name_words, 1)
    by_field = np.sqrt((weights[..., None] * _saturated(scaled)).sum(0))
    return {
        **{f"in_{name}": by_field[:, field] for field, name in enumerate(FIELD_NAMES)},
        "share_matched": (weights * strength).sum(0) / total,
        "share_in_head": (weights * in_head).sum(0) / total,
        "share_anywhere": (weights * anywhere).sum(0) / total,
        "rare_matched": (rare_weights * strength).sum(0),
        "best_term": _most(weights * strength),
        "rarest_in_head": _most(rare_weights * in_head),
        "rarest_in_name": _most(rare_weights * in_name),
        "rarest_missing": _most(rare_weights * ~anywhere),
        "destination_missing": _most(rare_weights * ~anywhere * is_destination),
        "destination_in_head": _most(weights * in_head * is_destination),
        "terms_in_head": np.log1p(in_head.sum(0)),
        "terms_anywhere": np.log1p(anywhere.sum(0)),
        "name_share": name_share,
        "rare_name_share": name_share * _most(rarities * in_name),
        "pairs_in_head": np.log1p(paired[..., _HEAD].any(2).sum(0)),
        "pairs_anywhere": np.log1p(paired.any(2).sum(0)),
        "body_length": np.log1p(lengths[:, BODY]) / 7,
        "description_length": np.log1p(lengths[:, DESCRIPTION]) / 4,
        "has_examples": np.minimum(lengths[:, EXAMPLES], 1),
    }


def _by_meaning(vectors: Vectors, vector: Floats, similarities: Floats, positions: Positions) -> dict[str, Floats]:
    whole, summary = similarities[positions], likeness(vectors.summaries[positions], vector)
    return {
        "like_whole": whole,
        "behind_on_whole": whole - whole.max(),
        "like_summary": summary,
        "behind_on_summary": summary - summary.max(),
        "like_everything": vectors.typical[positions] - vectors.typical.mean(),
    }


def _about(request: Request, asked: _Terms, skills: int) -> dict[str, float]:
    total = asked.weights.sum()
    return {
        "words": np.log1p(len(request.words)),
        "term_weight": np.log1p(total),
        "share_known": (asked.weights * asked.known).sum() / (total + 0.5),
        "has_paste": bool(request.pasted),
        "conceptual": request.conceptual,
        "foreign": request.foreign,
        "catalog_size": np.log(min(skills, 250)),
    }


def _saturated(frequencies: Floats) -> Floats:
    return frequencies / (frequencies + _SATURATION)


def _most(values: Floats) -> Floats:
    return np.asarray(values.max(0, initial=0))
