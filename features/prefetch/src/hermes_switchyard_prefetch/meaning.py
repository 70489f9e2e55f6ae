"""Compare passages with a question by meaning, from vectors that were mostly computed beforehand."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from hermes_switchyard import Embedder

from .matching import Match
from .passages import Passage, Statement

FRESH_CHARS = 180
"""How much text a turn embeds on the spot, besides the question."""
_CALL_CHARS = 20  # what one more call costs
_MAX_QUESTION_CHARS = 200
_MAX_CHARS = 300
_MAX_STATEMENTS = 200
_SEPARATORS = re.compile(r"[\s_|`*#\"{}\[\]>]+|(?<=[a-z])(?=[A-Z])")
_SERIALS = re.compile(r"\S*\d[\d:T.-]{4,}\S*|\d+")


class Similarities(NamedTuple):
    cosines: dict[int, float]
    """By position, for the matches that have a vector."""
    unembedded: list[str]


def gist(passage: Passage, statement: Statement) -> str:
    """What is embedded for a statement. Log entries that differ only in their numbers share one."""
    text = statement.text[:_MAX_CHARS]
    text = _SERIALS.sub("", text) if passage.is_record else text
    return _SEPARATORS.sub(" ", f"{statement.context}: {text}").strip(" :")


def gists(passages: Sequence[Passage]) -> list[str]:
    return list(dict.fromkeys(gist(passage, statement) for passage in passages for statement in passage.statements))


def similarities(embedder: Embedder, question: str, matches: Sequence[Match], *, unsure: bool) -> Similarities:
    """`matches` are likeliest first. If the words left it `unsure`, the first few are embedded on the spot."""
    own: list[list[str]] = []  # each match's texts, its best statement's first
    texts: dict[str, None] = {}
    for passage, best, _ in matches[:_MAX_STATEMENTS]:
        if len(texts) >= _MAX_STATEMENTS:
            break
        own.append([gist(passage, each) for each in sorted(passage.statements, key=lambda each: each is not best)])
        texts.update(dict.fromkeys(own[-1]))

    rows = embedder.stored(list(texts))
    vectors = {text: row for text, row in zip(texts, rows, strict=True) if row.any()}
    unembedded = [text for text in texts if text not in vectors]
    allowance = FRESH_CHARS * unsure
    for text in (found[0] for found in own if found[0] not in vectors):
        if (allowance := allowance - len(text) - _CALL_CHARS) < 0:
            break
        vectors[text] = embedder.embed(text)
    if not vectors:
        return Similarities({}, unembedded)

    target = embedder.embed(question[:_MAX_QUESTION_CHARS])
    cosines = {
        position: max(float(vectors[text] @ target) for text in found if text in vectors)
        for position, found in enumerate(own)
        if found[0] in vectors
    }
    return Similarities(cosines, unembedded)
