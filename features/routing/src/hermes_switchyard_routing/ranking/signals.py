"""The evidence for each of a request's likeliest skills, as numbers that mean the same in any catalog."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hermes_switchyard import MAX_OPTIONS
from hermes_switchyard.text.ranking import terms

from ..skill import Skill
from . import exclusions, lexicon, versions
from .index import BODY, CUES, DESCRIPTION, EXAMPLES, FIELD_NAMES, NAME, TAGS, WHEN, Floats, Index, Positions
from .query import Query, corrected, saturated, weigh
from .request import Request
from .situation import Situation
from .vectors import Vectors, likeness

CANDIDATES = 12
REQUEST_SIGNALS = (
    "words", "term_weight", "share_known", "has_paste", "conceptual", "foreign", "catalog_size",
    "has_history", "calls", "edits", "was_asked", "share_under_way",
)  # fmt: skip

_CONTESTS = ("blend", "asked_of_best", "share_anywhere", "in_description", "in_body")
_BY_WORDS = (
    "blend", *(f"in_{name}" for name in FIELD_NAMES), "share_matched", "share_in_head", "share_anywhere",
    "rare_matched", "best_term", "rarest_in_head", "rarest_in_name", "rarest_missing", "destination_missing",
    "destination_in_head", "terms_in_head", "terms_anywhere", "name_share", "rare_name_share", "pairs_in_head",
    "pairs_anywhere", "body_length", "description_length", "has_examples", "asked", "asked_of_best", "pasted",
    "pasted_of_best", "opening_matched", "weight_missing", "excluded", "crowd", "family", "name_missing",
    *(f"lead_on_{name}" for name in _CONTESTS),
)  # fmt: skip
_BY_MEANING = ("like_whole", "lead_on_whole", "like_summary", "lead_on_summary", "like_everything", "like_rivals")
_GLOSS_WEIGHT = 0.7
_PASTED_WEIGHT = 0.3
_LEXICAL_WEIGHT = 0.12
_OPENING_TERMS = 2  # an order opens with what is to be done, and to what
_RIVALS = 4
_FAMILY = re.compile("[-_:]")  # siblings often share the first part of their names
_MANY_CALLS = 20
_HEAD = [NAME, DESCRIPTION, TAGS, CUES]
_CLAIMS = [*_HEAD, WHEN, EXAMPLES]


class Meaning(NamedTuple):
    catalog: Vectors
    request: Floats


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
    shared: Sequence[Sequence[str]]
    """For each candidate, the request's terms that it is said to be for."""
    ruled_out: Mapping[int, str]
    """By position in the catalog: why a skill that looked likely is no candidate."""


def queries_of(request: Request, index: Index) -> tuple[Query, Query]:
    """What was asked, and what was pasted."""
    own = request.terms if request.foreign else corrected(request.terms, index)
    gloss_weight = 1 if request.foreign else _GLOSS_WEIGHT
    asked = weigh([*own, *request.glossed], [1] * len(own) + [gloss_weight] * len(request.glossed), index)
    return asked, weigh(request.pasted, [1] * len(request.pasted), index)


def gather(
    request: Request,
    queries: tuple[Query, Query],
    situation: Situation,
    skills: Sequence[Skill],
    index: Index,
    allowed: NDArray[np.bool_],
    meaning: Meaning | None = None,
) -> Signals:
    """At least one skill must be allowed. There may be no candidates all the same."""
    asked, pasted = queries
    lexical = asked.scores + _PASTED_WEIGHT * pasted.scores
    similarities = likeness(meaning.catalog.wholes, meaning.request) if meaning else np.zeros(len(index))
    blend = np.where(allowed, _LEXICAL_WEIGHT * lexical + similarities, -np.inf)
    shortlist = np.argsort(-blend, kind="stable")[: min(MAX_OPTIONS, allowed.sum())]
    positions = shortlist[:CANDIDATES]

    counts = index.lookup(asked.texts, positions)
    shared = [list(compress(asked.texts, row)) for row in np.transpose(counts[..., _CLAIMS].any(2))]
    candidates = [skills[position] for position in positions]
    excluded, objections = _objections(request, asked, candidates, shared)
    columns = _by_words(request, asked, index, positions, counts)
    columns |= {
        "blend": blend[positions],
        "crowd": _mean_of_rivals(np.tile(blend[positions], (len(positions), 1))),
        "excluded": excluded,
    }
    for name, scores in (("asked", asked.scores), ("pasted", pasted.scores)):
        columns[name] = scores[positions]
        columns[f"{name}_of_best"] = scores[positions] / (scores[allowed].max() + 0.2)
    columns |= {f"lead_on_{name}": _lead(columns[name]) for name in _CONTESTS}
    columns["name_missing"] = np.array([_rarest_missing(skill.name, asked.texts) for skill in candidates])
    families = np.array([_FAMILY.split(skill.name)[0] for skill in candidates])
    columns["family"] = _mean_of_rivals(families[:, None] == families)
    if meaning:
        columns |= _by_meaning(meaning, similarities, positions)

    stands = np.array([not objection for objection in objections])
    about = _about(request, asked, int(allowed.sum())) | _under_way(situation, asked)
    return Signals(
        positions=positions[stands],
        skills=np.array([columns[name] for name in skill_signals(bool(meaning))], np.float32).T[stands],
        request=np.array([about[name] for name in REQUEST_SIGNALS], np.float32),
        bare=not index.lengths[positions, BODY].any(),
        others=shortlist[CANDIDATES:],
        shared=list(compress(shared, stands)),
        ruled_out={position: why for position, why in zip(positions.tolist(), objections, strict=True) if why},
    )


def _objections(
    request: Request, asked: Query, candidates: Sequence[Skill], shared: Sequence[Sequence[str]]
) -> tuple[Floats, list[str]]:
    """For each candidate: how much of the request it excludes, and what rules it out, if anything does."""
    weights = dict(zip(asked.texts, asked.weights.tolist(), strict=True))
    excluded, objections = [], []
    for skill, claimed in zip(candidates, shared, strict=True):
        found = exclusions.judge(skill, weights, set(claimed))
        excluded.append(found.weight)
        span = versions.span_of(skill.name, skill.description)
        if span and versions.conflicts(span, request.ask):
            objections.append("it is for another version")
        else:
            objections.append(found.case and f'it says it is not for "{found.case}"')
    return np.array(excluded), objections


def skill_signals(by_meaning: bool) -> tuple[str, ...]:
    return _BY_WORDS + _BY_MEANING if by_meaning else _BY_WORDS


def _by_words(request: Request, asked: Query, index: Index, positions: Positions, counts: Floats) -> dict[str, Floats]:
    # Like `counts`, each of these is by term, then candidate, then field.
    scaled = counts * index.scales[positions]
    strength = saturated(scaled.sum(2))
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
    by_field = np.sqrt((weights[..., None] * saturated(scaled)).sum(0))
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
        "opening_matched": strength[:_OPENING_TERMS].sum(0) / _OPENING_TERMS,
        "weight_missing": np.log1p((weights * ~anywhere).sum(0)),
        "has_examples": np.minimum(lengths[:, EXAMPLES], 1),
    }


def _by_meaning(meaning: Meaning, similarities: Floats, positions: Positions) -> dict[str, Floats]:
    vectors, vector = meaning
    whole, summary = similarities[positions], likeness(vectors.summaries[positions], vector)
    return {
        "like_whole": whole,
        "lead_on_whole": _lead(whole),
        "like_summary": summary,
        "lead_on_summary": _lead(summary),
        "like_everything": vectors.typical[positions] - vectors.typical.mean(),
        "like_rivals": _mean_of_rivals(vectors.among(positions)),
    }


def _about(request: Request, asked: Query, skills: int) -> dict[str, float]:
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


def _under_way(situation: Situation, asked: Query) -> dict[str, float]:
    familiar = np.array([text in situation.vocabulary for text in asked.texts], bool)
    return {
        "has_history": situation.messages > 0,
        "calls": np.log1p(min(situation.calls, _MANY_CALLS)),
        "edits": situation.edits,
        "was_asked": situation.was_asked,
        "share_under_way": asked.weights[familiar].sum() / (asked.weights.sum() + 0.5),
    }


def _rarest_missing(name: str, asked: Sequence[str]) -> float:
    """A request that has only the everyday part of a name is seldom for that skill."""
    return max((rarity for term, rarity in _rarities_in(name) if term not in asked), default=0.0)


@lru_cache(maxsize=1024)
def _rarities_in(name: str) -> list[tuple[str, float]]:
    return [(term, lexicon.word(term).rarity) for term in terms(name.replace("_", " "))]


def _lead(values: Floats) -> Floats:
    """Each candidate's value, less the best of the others'."""
    best, second = sorted([*values.tolist(), 0.0], reverse=True)[:2]
    return np.asarray(np.where(values == best, best - second, values - best))


def _mean_of_rivals(between: NDArray[Any]) -> Floats:
    """From a table by candidate and candidate. Among siblings, a good match is often not the best one."""
    is_rival = ~np.eye(len(between), dtype=bool)[:, :_RIVALS]
    return np.asarray((between[:, :_RIVALS] * is_rival).sum(1) / np.maximum(is_rival.sum(1), 1))


def _most(values: Floats) -> Floats:
    return np.asarray(values.max(0, initial=0))
