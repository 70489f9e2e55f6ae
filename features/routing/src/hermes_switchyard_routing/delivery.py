"""The text that follows the user's message: a skill, cut to the room there is, or pointers to skills."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import NamedTuple

from hermes_switchyard.text.ranking import idf, root_of, terms

from .skill import Section, Skill, sections

OPENING = '<skill name="'
CLOSING = "</skill>"
POINTER = "[Switchyard: these skills may fit the message above. Open one with skill_view only if it does.]"

_POINTER_CHARS = 160
_PIECE_CHARS = 2_000
_OPENING_SHARE = 0.25
_LISTED_CHARS = 400
_SMALLEST_PART = 200
_GAP = "[…]\n"


class Loaded(NamedTuple):
    name: str
    body: str
    folder: str = ""
    files: Sequence[str] = ()
    note: str = ""
    """What Hermes says is still to be set up."""


def pointers(skills: Sequence[Skill]) -> str:
    return "\n".join(
        [POINTER, *(f"- `{skill.name}` {skill.description[:_POINTER_CHARS]}".rstrip() for skill in skills)]
    )


def render(skill: Loaded, request: str, room: int) -> str:
    """Never longer than `room`. Empty if no useful part fits."""
    listed = min(_LISTED_CHARS, room // 20)
    files = shorten(", ".join(skill.files), listed, placeholder=" …", break_on_hyphens=False) if listed > 1 else ""
    where = f" Its files are in {skill.folder}{f': {files}' if files else ''}." if skill.folder else ""
    head = (
        f"[Switchyard loaded this skill because it seems to fit the message above. Follow it if it does.{where}"
        f'{f" {skill.note}" if skill.note else ""}]\n{OPENING}{skill.name}">\n'
    )
    if len(whole := f"{head}{skill.body.strip()}\n{CLOSING}") <= room:
        return whole
    call = f"skill_view(name={json.dumps(skill.name, ensure_ascii=False)})"
    tail = f"\n{CLOSING}\n[This is part of the skill. For all of it, call {call}. Left out: "
    budget = room - len(head) - len(tail) - listed - 1
    if budget < _SMALLEST_PART:
        return ""
    text, left_out = _abridge(skill.body, request, budget)
    return f"{head}{text}{tail}{('; '.join(left_out) or 'the rest')[:listed]}]"


def _abridge(body: str, request: str, budget: int) -> tuple[str, list[str]]:
    """The opening, then the pieces most like the request, then the earliest: all in the author's order."""
    size = min(_PIECE_CHARS, budget // 2)
    pieces = [piece for section in sections(body) for piece in _pieces(section, size)]
    scores = _relevance(pieces, request)
    opening, used = 0, 0
    while opening < len(pieces) and (not opening or used + len(pieces[opening].text) <= _OPENING_SHARE * budget):
        used += len(pieces[opening].text)
        opening += 1
    chosen = set()
    for at in sorted(range(len(pieces)), key=lambda at: (at >= opening, -scores[at] * (at >= opening), at)):
        if (cost := len(pieces[at].text) + len(_GAP) + 1) <= budget:
            chosen.add(at)
            budget -= cost
    text = "".join(
        pieces[at].text.removesuffix("\n") + "\n" + (_GAP if at + 1 not in chosen and at + 1 < len(pieces) else "")
        for at in sorted(chosen)
    )
    left_out = (piece.heading for at, piece in enumerate(pieces) if at not in chosen and piece.heading)
    return text.strip(), list(dict.fromkeys(left_out))


def _relevance(pieces: Sequence[Section], request: str) -> list[float]:
    """By searching for the request's stems: indexing a long skill would take longer than the rest of the turn."""
    stems = set(map(root_of, terms(request)))
    accented = {word for word in re.findall(r"\w+", request.lower()) if not word.isascii()}
    texts = [f"{piece.heading} {piece.heading} {piece.text}".lower() for piece in pieces]
    scores = [0.0] * len(pieces)
    for wanted in sorted(stems | accented):
        counts = [text.count(wanted) for text in texts]
        weight = idf(len(counts) - counts.count(0), len(counts))
        scores = [score + weight * count / (count + 1) for score, count in zip(scores, counts, strict=True)]
    return scores


def _pieces(section: Section, size: int) -> Iterator[Section]:
    """A long section in runs of whole paragraphs, and a code block in one piece wherever it fits."""
    if len(section.text) <= size:
        yield section
        return
    piece = ""
    for block in _blocks(section.text, size):
        if len(piece) + len(block) > size:
            yield Section(section.heading, piece)
            piece = ""
        piece += block
    yield Section(section.heading, piece)


def _blocks(text: str, size: int) -> Iterator[str]:
    block, fenced = "", False
    for line in re.findall(rf"[^\n]{{0,{size - 1}}}\n|[^\n]{{1,{size}}}", text):
        if len(block) + len(line) > size:
            yield block
            block = ""
        block += line
        fenced ^= line.lstrip().startswith("```")
        if not (fenced or line.strip()):
            yield block
            block = ""
    yield block
