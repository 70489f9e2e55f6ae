"""The text that follows the user's message: a skill, cut to the room there is, or pointers to skills."""

from __future__ import annotations

import json
from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

from hermes_switchyard.console.output import plain

from .abridging import abridge
from .skill import Skill

OPENING = '<skill name="'
CLOSING = "</skill>"
POINTER = "[Switchyard: these skills may fit the message above. Open one with skill_view only if it does.]"
USUAL_ROOM = 10_000
"""Hermes's limit on injected context, in characters, unless the user has changed it."""

_POINTER_CHARS = 240
_LISTED_CHARS = 400
_SMALLEST_PART = 200


class Loaded(NamedTuple):
    name: str
    body: str
    folder: str = ""
    files: Sequence[str] = ()
    note: str = ""
    """What Hermes says is still to be set up."""


def line(skill: Skill) -> str:
    """For the person who is attending. The manifest's `line_pattern` must match it."""
    return f"Skill: loaded {plain(skill.name)} · /switchyard why"


def pointers(skills: Sequence[Skill]) -> str:
    """With their descriptions, which the index in the system prompt may cut short or leave out."""
    lines = [POINTER]
    for skill in skills:
        ellipsis = "…" * (len(skill.description) > _POINTER_CHARS)
        lines.append(f"- `{skill.name}` {skill.description[:_POINTER_CHARS]}{ellipsis}".rstrip())
    return "\n".join(lines)


def render(skill: Loaded, request: str, room: int) -> str:
    """Never longer than `room`. Empty if the skill cannot be cut to that without losing a rule."""
    listed = min(_LISTED_CHARS, room // 20)
    head = _head(skill, listed)
    if len(whole := f"{head}{skill.body.strip()}\n{CLOSING}") <= room:
        return whole
    call = f"skill_view(name={json.dumps(skill.name, ensure_ascii=False)})"
    tail = f"\n{CLOSING}\n[This is part of the skill. For all of it, call {call}. Left out: "
    budget = room - len(head) - len(tail) - listed - 1
    if budget < _SMALLEST_PART or not (part := abridge(skill.body, request, budget)):
        return ""
    left_out = "; ".join(part.left_out) or "the rest"
    return f"{head}{part.text}{tail}{left_out[:listed]}]"


def _head(skill: Loaded, listed: int) -> str:
    sentences = ["Switchyard loaded this skill because it seems to fit the message above. Follow it if it does."]
    if skill.folder:
        files = shorten(", ".join(skill.files), listed, placeholder=" …", break_on_hyphens=False) if listed > 1 else ""
        sentences.append(f"Its files are in {skill.folder}: {files}." if files else f"Its files are in {skill.folder}.")
    if skill.note:
        sentences.append(skill.note)
    return f'[{" ".join(sentences)}]\n{OPENING}{skill.name}">\n'
