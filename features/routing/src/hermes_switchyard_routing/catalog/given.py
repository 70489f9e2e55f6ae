"""A catalog named on the command line: a folder of skills, a JSONL file, or by default the profile's own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard import Kit, UsageError
from hermes_switchyard.console.datasets import read_rows

from .. import _hermes
from ..ranking.index import MAX_SKILLS
from ..settings import Settings
from ..skill import Skill
from .files import list_skills, read_skill
from .gating import Surroundings, is_offered


class Given(NamedTuple):
    skills: Sequence[Skill]
    unreadable: Sequence[str] = ()
    """The folders of skills that could not be read."""
    shadowed: Sequence[str] = ()
    """Names that more than one skill claims."""


def read(kit: Kit[Settings], path: Path | None) -> Given:
    if path and not path.is_dir():
        if len(rows := read_rows(path)) > MAX_SKILLS:
            raise UsageError(f"{path} has more than {MAX_SKILLS:,} skills")
        return _first_of_each_name([_from_row(row, f"{path}, row {n}") for n, row in enumerate(rows, 1)], [])
    roots = [str(path)] if path else list(_hermes.skill_roots(kit.home))
    found = {file: read_skill(file) for file in list_skills(roots).files}
    here = Surroundings(_hermes.disabled_skills(""))
    skills = [skill for skill in found.values() if skill and (path or is_offered(skill, skill.name, here))]
    return _first_of_each_name(skills, [Path(file).parent.name for file, skill in found.items() if not skill])


def _first_of_each_name(skills: Sequence[Skill], unreadable: Sequence[str]) -> Given:
    first: dict[str, Skill] = {}
    shadowed = {skill.name for skill in skills if first.setdefault(skill.name, skill) is not skill}
    return Given(list(first.values()), unreadable, sorted(shadowed))


def _from_row(row: Mapping[str, Any], place: str) -> Skill:
    name, description, body = (row.get(key) or "" for key in ("name", "description", "body"))
    tags = row.get("tags") or []
    if not (
        name and isinstance(tags, list) and all(isinstance(text, str) for text in (name, description, body, *tags))
    ):
        raise UsageError(
            f'{place}: a skill needs a "name", and may have a "description", a "body" and a list of "tags"'
        )
    return Skill(name, description, tags, body)
