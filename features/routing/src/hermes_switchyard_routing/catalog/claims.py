"""Which file a name means to `skill_view`, when several skills could claim it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import _hermes
from ..skill import Skill


def load_names(skills: Sequence[Skill], roots: Mapping[str, int]) -> list[str | None]:
    """For each skill, the name that loads it: its own, or its folder's path. `None` if no name does."""
    entries = [_entry(skill, roots) for skill in skills]
    names = _hermes.load_names(entries) or _without_precedence(entries)
    # A quarantined skill keeps its claim: `skill_view` refuses the name, and does not fall back to the profile's.
    return [None if _is_held_back(entry) else name for entry, name in zip(entries, names, strict=True)]


def _entry(skill: Skill, roots: Mapping[str, int]) -> dict[str, Any]:
    root = max((root for root in roots if skill.path.startswith(root.rstrip(os.sep) + os.sep)), key=len)
    return {"name": skill.name, "tier": roots[root], "root": root, "path": skill.path}


def _is_held_back(entry: Mapping[str, Any]) -> bool:
    return entry["tier"] == _hermes.PROJECT_TIER and _hermes.is_quarantined(entry["path"])


def _without_precedence(entries: Sequence[Mapping[str, Any]]) -> list[str | None]:
    """This Hermes lists the first skill of a name, but refuses the name itself if two files answer to it."""
    folders = [Path(entry["path"]).parent.relative_to(entry["root"]) for entry in entries]
    claimants = defaultdict(list)
    for entry, folder in zip(entries, folders, strict=True):
        for alias in {entry["name"], folder.name, folder.as_posix()}:
            claimants[alias].append(entry["path"])

    def is_unique(alias: str) -> bool:
        paths = claimants[alias]
        return len(paths) == 1 or len(set(map(os.path.realpath, paths))) == 1

    root_order = {root: position for position, root in enumerate(dict.fromkeys(e["root"] for e in entries))}
    names: list[str | None] = [None] * len(entries)
    listed = set()
    for at in sorted(range(len(entries)), key=lambda at: root_order[entries[at]["root"]]):
        if (name := entries[at]["name"]) not in listed:
            listed.add(name)
            names[at] = next(filter(is_unique, (name, folders[at].as_posix())), None)
    return names
