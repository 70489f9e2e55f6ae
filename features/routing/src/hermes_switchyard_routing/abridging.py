"""Cutting a long skill to fit: its rules and warnings, its opening, then the parts most like the request."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from hermes_switchyard.text.ranking import idf, root_of, terms

from . import rules
from .markdown import Section, sections

_PIECE_CHARS = 2_000
_OPENING_SHARE = 0.25
_RULES_OF_A_BINDING_SECTION = 3
_GAP = "[…]\n"


class Abridged(NamedTuple):
    text: str
    left_out: Sequence[str]
    """The headings of the sections that are not there in full."""


class _Piece(NamedTuple):
    section: Section
    text: str
    binds: bool

    @property
    def is_headless(self) -> bool:
        return bool(self.section.heading) and not self.section.text.startswith(self.text)

    @property
    def cost(self) -> int:
        return len(self.text) + len(_GAP) + 1 + self.is_headless * (len(self.section.title) + 1)


def abridge(body: str, request: str, budget: int) -> Abridged | None:
    """`None` if the rules and the opening do not fit, or cannot be told from the rest."""
    if (pieces := _cut_up(body, budget)) is None:
        return None
    chosen = _required(pieces)
    room = budget - sum(pieces[at].cost for at in chosen)
    for at in _by_worth(pieces, request, _OPENING_SHARE * room):
        if at not in chosen and pieces[at].cost <= room:
            chosen.add(at)
            room -= pieces[at].cost
    left_out = (piece.section.heading for at, piece in enumerate(pieces) if at not in chosen)
    return Abridged(_join(pieces, chosen), list(dict.fromkeys(filter(None, left_out))))


@lru_cache(maxsize=32)  # people come back to the same skills, and this is most of the work
def _cut_up(body: str, budget: int) -> Sequence[_Piece] | None:
    if rules.is_other_language(body):
        return None
    # A section with several rules comes whole if there is room, and otherwise as the paragraphs that hold them.
    for rules_to_bind in (_RULES_OF_A_BINDING_SECTION, math.inf):
        pieces = list(_pieces(body, min(_PIECE_CHARS, budget // 4), rules_to_bind))
        if sum(pieces[at].cost for at in _required(pieces)) <= budget:
            return pieces
    return None


def _required(pieces: Sequence[_Piece]) -> set[int]:
    return {0} | {at for at, piece in enumerate(pieces) if piece.binds}


def _by_worth(pieces: Sequence[_Piece], request: str, opening_chars: float) -> list[int]:
    opening, used = 0, 0
    while opening < len(pieces) and (used := used + len(pieces[opening].text)) <= opening_chars:
        opening += 1
    scores = _relevance(pieces, request)
    return [*range(opening), *sorted(range(opening, len(pieces)), key=lambda at: -scores[at])]


def _join(pieces: Sequence[_Piece], chosen: set[int]) -> str:
    """In the author's order. A piece that follows a gap comes under its own heading, and not the one before."""
    parts, headed = [], None
    for at in sorted(chosen):
        piece = pieces[at]
        if piece.is_headless and piece.section is not headed:
            parts.append(f"{piece.section.title}\n")
        headed = piece.section
        parts.append(piece.text.removesuffix("\n") + "\n")
        if at + 1 < len(pieces) and at + 1 not in chosen:
            parts.append(_GAP)
    return "".join(parts).strip()


def _relevance(pieces: Sequence[_Piece], request: str) -> list[float]:
    """By searching for the request's stems: indexing a long skill would take longer than the rest of the turn."""
    stems = set(map(root_of, terms(request)))
    accented = {word for word in re.findall(r"\w+", request.lower()) if not word.isascii()}
    texts = [f"{piece.section.heading} {piece.section.heading} {piece.text}".lower() for piece in pieces]
    scores = [0.0] * len(pieces)
    for wanted in sorted(stems | accented):
        counts = [text.count(wanted) for text in texts]
        weight = idf(len(counts) - counts.count(0), len(counts))
        scores = [score + weight * count / (count + 1) for score, count in zip(scores, counts, strict=True)]
    return scores


def _pieces(body: str, size: int, rules_to_bind: float) -> Iterator[_Piece]:
    binding_level = 0  # of the heading about rules that the section is under, if any
    for position, section in enumerate(sections(body)):
        if section.level <= binding_level:
            binding_level = 0
        is_title = position == 0 and section.level == 1  # it names the subject: "Security review"
        if not binding_level and not is_title and rules.is_rule_heading(section.heading):
            binding_level = section.level
        count = rules.count_rules(section.text)
        if binding_level or count >= rules_to_bind or rules.is_other_script(section.text):
            yield _Piece(section, section.text, binds=True)
        elif not count and len(section.text) <= size:
            yield _Piece(section, section.text, binds=False)
        else:
            yield from _split(section, size)


def _split(section: Section, size: int) -> Iterator[_Piece]:
    """Runs of whole paragraphs, with those that hold a rule apart from the rest."""
    for binds, blocks in groupby(_blocks(section.text), key=lambda block: bool(rules.count_rules(block))):
        text = ""
        for block in blocks:
            for part in [block] if binds else _lines_of_a_long(block, size):
                if text and len(text) + len(part) > size:
                    yield _Piece(section, text, binds)
                    text = ""
                text += part
        yield _Piece(section, text, binds)


def _lines_of_a_long(block: str, size: int) -> list[str]:
    return [block] if len(block) <= size else re.findall(rf"[^\n]{{0,{size - 1}}}\n|[^\n]{{1,{size}}}", block)


def _blocks(text: str) -> Iterator[str]:
    """Paragraphs. A code block is one, and a line that ends in a colon stays with what it introduces."""
    lines: list[str] = []
    fenced = introduces = False
    for line in text.splitlines(keepends=True):
        lines.append(line)
        fenced ^= line.lstrip().startswith("```")
        if line.strip():
            introduces = line.rstrip(" *_\r\n").endswith(":")
        elif not (fenced or introduces):
            yield "".join(lines)
            lines = []
    if lines:
        yield "".join(lines)
