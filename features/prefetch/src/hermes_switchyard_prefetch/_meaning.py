"""Compare passages with a question by meaning, from vectors that were mostly computed beforehand."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hermes_switchyard import Embedder

from ._matching import Match
from ._passages import Passage, Statement

FRESH_CHARS = 200
"""How much text a turn embeds on the spot, besides the question."""
_MAX_CHARS = 300
_MAX_STATEMENTS = 300
_SEPARATORS = re.compile(r"[\s_|`*#\"{}\[\]>]+|(?<=[a-z])(?=[A-Z])")
_SERIALS = re.compile(r"\S*\d[\d:T.-]{4,}\S*|\d+")


def gist(passage: Passage, statement: Statement) -> str:
    """What is embedded for a statement. Log entries that differ only in their numbers share one."""
    text = statement.text[:_MAX_CHARS]
    text = _SERIALS.sub("", text) if passage.is_record else text
    return _SEPARATORS.sub(" ", f"{statement.context}: {text}").strip(" :")


def gists(passages: Sequence[Passage]) -> list[str]:
    return list(dict.fromkeys(gist(passage, statement) for passage in passages for statement in passage.statements))


def similarities(embedder: Embedder, question: str, matches: Sequence[Match]) -> tuple[list[float | None], list[str]]:
    """Each match's cosine, or `None` without its vector; and the texts to embed later. Likeliest match first."""
    own: list[list[str]] = []
    texts: dict[str, None] = {}
    for passage, best, _ in matches:
        others = [statement for statement in passage.statements if statement is not best]
        own.append([gist(passage, statement) for statement in (best, *others)] if len(texts) < _MAX_STATEMENTS else [])
        texts.update(dict.fromkeys(own[-1]))

    target = embedder.embed(question[:_MAX_CHARS])
    cosines = zip(texts, (embedder.stored(list(texts)) @ target).tolist(), strict=True)
    known = {text: cosine for text, cosine in cosines if cosine}
    unknown = [text for text in texts if text not in known]
    allowance = FRESH_CHARS
    for best_text in (found[0] for found in own if found and found[0] not in known):
        if (allowance := allowance - len(best_text)) < 0:
            break
        known[best_text] = float(embedder.embed(best_text) @ target)
    return [
        max(known.get(text, -1.0) for text in found) if found and found[0] in known else None for found in own
    ], unknown
