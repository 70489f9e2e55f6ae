"""Measure how well each passage's words cover a question."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from hermes_switchyard.text.ranking import idf

from .passages import Passage, Statement
from .question import Question, Topic, searchable

# How much a term counts for a topic, where the topic's own term counts 1.
_IN_CONTEXT = 0.9
_VARIANT = 0.8
_RELATED = 0.7
_ABBREVIATION = 0.6
# How much a topic weighs, where a rare word weighs 1.
_LIGHT = 0.45
_COMMON = 0.4  # a file that is all about the question still answers it
_UNTRANSLATED = 0.15

_SHORT_CHARS = 200
_QUANTITY = re.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|(?:twen|thir|for|fif|six|nine)ty"
    r"|half|every|twice|hour|week|month|\w+day)s?\b"
)

_Postings = Mapping[str, list[tuple[int, int, float]]]
"""For each term: the passage, the statement within it, and the term's strength there."""


class Match(NamedTuple):
    passage: Passage
    statement: Statement
    """The one that covers most of the question."""
    signals: dict[str, float]


def match(question: Question, passages: Sequence[Passage]) -> list[Match]:
    postings = _index(passages)
    # For each passage and statement, the strength with which it has each topic.
    hits: list[dict[int, list[float]]] = [{} for _ in passages]
    weights = []
    for index, topic in enumerate(question.topics):
        holders: dict[int, float] = {}
        for term, likeness in _spellings(topic, postings, foreign=question.foreign).items():
            for number, position, strength in postings[term]:
                strengths = hits[number].setdefault(position, [0.0] * len(question.topics))
                strengths[index] = max(strengths[index], likeness * strength)
                holders[number] = max(holders.get(number, 0), likeness)
        weights.append(_weight(question, topic, holders.values(), len(passages)))

    matches = [_measure(question, weights, passage, found) for passage, found in zip(passages, hits, strict=True)]
    leader = max((found.signals["coverage"] for found in matches), default=0.0)
    for found in matches:
        found.signals["coverage_behind"] = leader - found.signals["coverage"]
    return matches


def _index(passages: Sequence[Passage]) -> _Postings:
    postings = defaultdict(list)
    for number, passage in enumerate(passages):
        for position, statement in enumerate(passage.statements):
            for term in _context_terms(statement.context):
                postings[term].append((number, position, _IN_CONTEXT))
            here = (number, position, 1.0)
            for term in set(searchable(statement.text)):
                postings[term].append(here)
    return postings


def _measure(question: Question, weights: list[float], passage: Passage, found: Mapping[int, list[float]]) -> Match:
    masses = {position: sum(map(mul, weights, strengths)) for position, strengths in found.items()}
    best = max(masses, key=masses.__getitem__, default=0)
    statement = passage.statements[best]
    anywhere = [max(column) for column in zip([0.0] * len(weights), *found.values(), strict=True)]
    together, mass, total = masses.get(best, 0.0), sum(map(mul, weights, anywhere)), sum(weights)
    signals = {
        "coverage": (together + mass) / total,
        "matched": math.log1p(mass),
        "missing": total - mass,
        "name_missing": any(topic.is_name and not has for topic, has in zip(question.topics, anywhere, strict=True)),
        "no_quantity": question.wants_quantity and not _QUANTITY.search(statement.context + statement.text),
        # A long passage shares words with a question by chance, but seldom all of them in one statement.
        "length": math.log(max((passage.end - passage.start) / _SHORT_CHARS, 1)) * (1 - together / total),
    }
    return Match(passage, statement, signals)


def _weight(question: Question, topic: Topic, holders: Collection[float], passages: int) -> float:
    """From 1 for a word that one passage or none has, to `_COMMON` for one that many have."""
    if question.foreign and not (holders or topic.related or topic.is_name):
        # The file may say this in its own language, so its absence shows little.
        return _UNTRANSLATED / math.sqrt(len(question.topics))
    total = passages + 8  # in a short file, being in half the passages does not make a word common
    rarity = idf(max(round(sum(likeness**3 for likeness in holders)), 1), total) / idf(1, total)
    return max(rarity, _COMMON) * (_LIGHT if topic.is_light else 1)


def _spellings(topic: Topic, vocabulary: Collection[str], *, foreign: bool) -> dict[str, float]:
    """The files' terms that can stand for a topic, and how well."""
    wanted = topic.term
    found = {}
    if len(wanted) > 5 and wanted.isalpha() and wanted[:3] in vocabulary:
        found[wanted[:3]] = _ABBREVIATION
    found |= {term: _VARIANT if topic.english else _RELATED for term in topic.related if term in vocabulary}
    if len(wanted) >= 4 and wanted.isalpha():
        start, end = wanted[:3], wanted[-4:]
        alike = [term for term in vocabulary if term[:3] == start or term[-4:] == end]
        found |= {term: _VARIANT for term in alike if _is_variant(wanted, term, foreign=foreign)}
    return found | ({wanted: 1.0} if wanted in vocabulary else {})


def _is_variant(wanted: str, term: str, *, foreign: bool) -> bool:
    """A derived form, a compound, a typing slip or a cognate."""
    short, long = sorted((wanted, term), key=len)
    if len(short) < 5 or long.startswith(short):
        return len(short) >= 4 and long.startswith(short)
    if wanted[:3] != term[:3]:
        return len(long) - len(short) > 2 and long.endswith(short)  # but "un-" makes another word
    matcher, enough = SequenceMatcher(None, wanted, term), 0.7 if foreign else 0.8
    return matcher.quick_ratio() >= enough and matcher.ratio() >= enough


@lru_cache(maxsize=256)
def _context_terms(context: str) -> frozenset[str]:
    return frozenset(searchable(context))
