"""A tool's brief: what it is for, when to reach for it, and its schema without the prose."""

from __future__ import annotations

import re

from attrs import evolve

from hermes_switchyard.prompt import ToolSpec

from . import schemas

_PURPOSE_CHARS = 64
_CUE_CHARS = 90
_ENTRY_CHARS = 44
_READ_CHARS = 6_000
_SMALLEST_SAVING = 40
"""A brief that saves fewer characters is not worth a manual."""
_LARGEST_SAVING = 30_000
"""Hermes may cut a longer result short, and the manual would never arrive."""

_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)(?<=[.!?])\s+(?![a-z])|(?<=[。！？])|\n\s*\n")
_BREAKS = (
    re.compile(r"[;:] | — | -- |；"),
    re.compile(r", |，|\n"),
    re.compile(r" (?:from|in|so|that|using) "),
)
"""Where a long sentence may be ended, the better places first."""
_LATER_BREAK = re.compile(r"[,;:] ")
_ASIDE = re.compile(r" \([^()]{0,200}(?:\)|…$)")
# How the authors of tools introduce the occasion for using one, the surest first.
_CUES = (
    re.compile(r"^[ #]*(?:WHEN|WHEN TO USE[^:\n]{0,20}|When to use|USE FOR|USE WHEN)(?::|$)\s*(?:- )?", re.MULTILINE),
    re.compile(
        r"(?:(?<=[.!?] )|(?<=\n)|(?<=— ))(?=(?:[Uu]se|[Cc]all|Create)(?: this| it)?(?: tool)?(?: only| proactively)? "
        r"(?:when|whenever|for|if|any time)\b)"
    ),
)
_CATALOG_HEADING = re.compile(r"^[^\n]* tools \(\d+\):\n(?=- )", re.MULTILINE)
_CATALOG_ENTRY = re.compile(r"^(- [^\s:]+: )(.+)$", re.MULTILINE)


def brief(tool: ToolSpec) -> ToolSpec | None:
    """`None` for a tool that is better left whole."""
    describe = _catalog if tool.name == "tool_search" else _summary
    parameters = schemas.without_dialect(schemas.bare(tool.parameters))
    short = evolve(tool, description=describe(tool.description), parameters=parameters)
    saving = len(tool.text) - len(short.text)
    return short if _SMALLEST_SAVING <= saving <= _LARGEST_SAVING else None


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text[:_READ_CHARS].strip(), maxsplit=1)[0]


def _summary(description: str) -> str:
    opening = first_sentence(description)
    if re.search(r"\bwhen\b", opening):
        return _cut(opening, _PURPOSE_CHARS + _CUE_CHARS)
    return (
        f"{_cut(opening, _PURPOSE_CHARS)} {_cue(description.strip()[max(len(opening) - 1, 0) : _READ_CHARS])}".strip()
    )


def _cue(text: str) -> str:
    for pattern in _CUES:
        if found := pattern.search(text):
            cue = _cut(first_sentence(text[found.end() :]).partition(" — ")[0].replace("\n- ", ", "), _CUE_CHARS)
            return f"When: {cue}" if found[0] else cue[:1].upper() + cue[1:]
    return ""


def _catalog(description: str) -> str:
    """`tool_search` holds the only list that the model has of the tools that Hermes defers, so every entry stays."""
    first = _CATALOG_HEADING.search(description)
    if first is None or "names not listed" in description or "unavailable:" in description:
        return description
    listing = _CATALOG_HEADING.sub("", description[first.start() :])
    entries = _CATALOG_ENTRY.sub(lambda entry: entry[1] + _cut(entry[2], _ENTRY_CHARS), listing)
    return f"Find on-demand and connected apps' tools, such as:\n{entries}"


def _cut(sentence: str, limit: int) -> str:
    """Without its asides and, if it is still too long, ended at a clause. Only a far longer one is broken off."""
    sentence = _ASIDE.sub("", sentence)
    if len(sentence) > limit:
        breaks = ([end.start() for end in pattern.finditer(sentence, limit // 2, limit + 2)] for pattern in _BREAKS)
        ends = next(filter(None, breaks), None)
        if ends:
            sentence = f"{sentence[: ends[-1]]}."
        elif later := _LATER_BREAK.search(sentence, limit, 2 * limit):
            sentence = f"{sentence[: later.start()]}."
        elif len(sentence) > 2 * limit:
            sentence = f"{sentence[:limit].rsplit(' ', 1)[0]}..."
    return " ".join(sentence.split())
