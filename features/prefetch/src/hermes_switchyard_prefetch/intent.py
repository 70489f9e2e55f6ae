"""Tell a look-up from an edit, a request about a whole file, or a file named in passing.

A linear head, fitted by `training/prefetch/fit_intent.py`, reads the request's words, the build of its clauses and,
with an embedder, its meaning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from math import exp, sqrt
from typing import Any

from hermes_switchyard import Embedder
from hermes_switchyard.storage.weights import read_weights
from hermes_switchyard.text.ranking import STOP_WORDS
from hermes_switchyard.text.scripts import MARKS, UNSPACED

from .clauses import Clause, clauses_of, plain
from .mentions import FILE
from .words import DATA, listed

WEIGHTS, VERSION = DATA / "intent.json", 1
LABELS = ("look_up", "edit_request", "whole_file_request", "passing_mention")
KINDS = ("change", "change-or-noun", "work", "whole", "look", "determiner", "person", "negation", "modal", "question")
INPUTS = {"labels": LABELS, "kinds": KINDS}
BY_WORDS = "words"

POSSIBLE = 0.25
"""The least chance of a look-up at which the files are searched. Ranking can still find nothing."""

_TOKEN = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[{MARKS}'])+|->|[{FILE}?？؟¿=→]")
_STEM_CHARS = 5
_READ_CHARS = 1_000
_EMBEDDED_CHARS = 200
_KEEP_LOCAL = re.compile(
    r"(?i)\b(?:offline|locally|local[ -]only|privately|(?:don'?t|do not|never) (?:send|share|upload))\b"
)


def objection(request: str, embedder: Embedder | None) -> str | None:
    """Why `request`, with `FILE` for each name, is no look-up."""
    odds = _odds(request, embedder)
    return None if odds[LABELS[0]] >= POSSIBLE else max(LABELS[1:], key=odds.__getitem__)


def wants_it_local(request: str) -> bool:
    return _KEEP_LOCAL.search(request) is not None


def traits(request: str) -> dict[str, float]:
    request = _around_the_file(request, _READ_CHARS)
    tokens = _TOKEN.findall(plain(request))
    stems = ["0" if token[0].isdecimal() else token[:_STEM_CHARS] for token in tokens]
    wording = {*stems, *map(" ".join, pairwise(["^", *stems, "$"]))}
    clauses, kinds = clauses_of(request), [_kind(token) for token in tokens]
    build = {trait for clause in clauses for trait in _build(clause)}
    build.update(f"<{first} {second}" for first, second in pairwise(kinds))
    build.update(f"<{kind}" for kind in kinds)
    build.add(f"<{min(kinds.count('WORD'), 2)} subjects")
    build.add(f"<asks {any(clause.asks for clause in clauses)}")
    return dict.fromkeys(wording, 3 / sqrt(len(wording))) | dict.fromkeys(build, 0.5)


def to_embed(request: str) -> str:
    return _around_the_file(request, _EMBEDDED_CHARS).replace(FILE, "notes.md")


@cache
def heads() -> Mapping[str, Any]:
    """By the name of the embedder that each was fitted to, or `BY_WORDS`."""
    return read_weights(WEIGHTS, version=VERSION, inputs=INPUTS)


def _odds(request: str, embedder: Embedder | None) -> dict[str, float]:
    if embedder and embedder.ready() and embedder.name in heads():
        head = heads()[embedder.name]
        scores = (head["meaning"] @ embedder.embed(to_embed(request)) + head["bias"]).tolist()
    else:
        head = heads()[BY_WORDS]
        scores = head["bias"]
    for trait, value in traits(request).items():
        if weights := head["traits"].get(trait):
            scores = [score + value * weight for score, weight in zip(scores, weights, strict=True)]
    raised = [exp(score - max(scores)) for score in scores]
    return {label: share / sum(raised) for label, share in zip(LABELS, raised, strict=True)}


def _around_the_file(request: str, chars: int) -> str:
    start = max(min(request.find(FILE) - chars // 2, len(request) - chars), 0)
    return request[start : start + chars]


def _build(clause: Clause) -> Iterator[str]:
    """How a clause opens, in kinds of word: "VERB the" is an order even if the verb is new, and "VERB in" is not."""
    words = _TOKEN.findall(clause.text)
    if not words:
        return
    first, second, third = map(_kind, [*words, "$", "$"][:3])
    yield f"[{words[0][:_STEM_CHARS]}"
    yield f"[{first}"
    yield f"[{first} {second}"
    yield f"[{first} {second} {third}"
    yield f"[{first}, touches {clause.touches_the_file}"
    yield f"[{first}, asks {'?' in clause.typed}"
    yield f"[{first}, {min(len(words), 5)} words"
    if not clause.asks:
        yield f"[order {second}, touches {clause.touches_the_file}"


def _kind(word: str) -> str:
    if word.isascii() and word.isalpha() and word.endswith("ing") and _is_listed("change", word[:-3]):
        return "CHANGING"
    if kind := next((name for name in KINDS if word in listed(name)), None):
        return kind.upper()
    if word in STOP_WORDS or not word.isalnum():
        return word
    return "PAST" if word.endswith("ed") else "WORD"


def _is_listed(name: str, stem: str) -> bool:
    return not listed(name).isdisjoint({stem, stem + "e", stem[:-1]})
