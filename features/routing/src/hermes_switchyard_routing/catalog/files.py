"""Finding and reading SKILL.md files, by Hermes's rules."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..ranking.index import MAX_SKILLS
from ..skill import Skill

MAX_SKILL_BYTES = 2 * 2**20

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,65536}?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_MAX_NESTING = 200
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_EXCLUDED = frozenset(
    {".git", ".github", ".hub", ".archive", ".venv", "venv", "node_modules", "site-packages", "__pycache__", ".tox"}
    | {".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".curator_backups", ".locks"}
)
_SUPPORT = frozenset({"references", "templates", "assets", "scripts"})
_SUPPORT_FILES = 30
_CONDITIONS = ("platforms", "environments", "requires_apps")
_HERMES_CONDITIONS = (
    "requires_toolsets", "requires_tools", "fallback_for_toolsets", "fallback_for_tools", "session_platforms",
)  # fmt: skip
_POLICY_FILE = os.path.join("agents", "openai.yaml")  # noqa: PTH118

Stamp = str


class Listing(NamedTuple):
    files: Mapping[str, Stamp]
    """Every SKILL.md, in the order in which a name is claimed."""
    folders: Mapping[str, Stamp]
    """Where a new one could appear."""
    loose: Sequence[str] = ()
    """The names of Markdown files outside any skill. `skill_view` takes these for skills too."""

    def is_current(self) -> bool:
        same_folders = all(_contents(path, stamp(path)) == seen for path, seen in self.folders.items())
        return same_folders and all(_skill_stamp(path) == seen for path, seen in self.files.items())


def stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116 (runs for every skill on every turn)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}"


def _skill_stamp(path: str) -> Stamp:
    policy = _policy_file(path)
    return stamp(path) + (stamp(policy) if os.access(policy, os.F_OK) else "")  # a failed `stat` is slower


def _policy_file(path: str) -> str:
    return path.removesuffix("SKILL.md") + _POLICY_FILE


@lru_cache(maxsize=4096)
def _contents(folder: str, _stamp: Stamp) -> Stamp:
    try:
        return _checksum(os.listdir(folder))  # noqa: PTH208
    except OSError:
        return ""


def _checksum(names: Iterable[str]) -> Stamp:
    """A folder's own stamp will not do: Hermes rewrites a hidden usage file there whenever a skill is used."""
    return str(zlib.crc32(os.fsencode("/".join(sorted(name for name in names if name[0] != ".")))))


def list_skills(roots: Iterable[str]) -> Listing:
    files: dict[str, Stamp] = {}
    folders: dict[str, Stamp] = {}
    loose: set[str] = set()
    for root in roots:
        found: list[str] = []
        visited: set[tuple[int, int]] = set()
        folders[root] = _contents(root, stamp(root))
        for folder, children, names in os.walk(root, followlinks=True):
            is_skill = "SKILL.md" in names
            status = os.stat(folder)  # noqa: PTH116
            if (status.st_dev, status.st_ino) in visited or len(visited) > 4 * MAX_SKILLS:  # a link may loop
                children.clear()
                continue
            visited.add((status.st_dev, status.st_ino))
            if is_skill:
                found.append(f"{folder}{os.sep}SKILL.md")
            else:
                folders.setdefault(folder, _checksum([*children, *names]))
                loose.update(name.removesuffix(".md") for name in names if name.endswith(".md"))
            children[:] = sorted(set(children) - _EXCLUDED - (_SUPPORT if is_skill else set()))
        files |= {path: _skill_stamp(path) for path in sorted(found)[: MAX_SKILLS - len(files)]}
    return Listing(files, folders, sorted(loose))


def support_files(folder: Path) -> list[str]:
    """The first of the files that come with a skill."""
    found = (path for name in sorted(_SUPPORT) for path in (folder / name).rglob("[!.]*") if path.is_file())
    wanted = (path for path in found if _EXCLUDED.isdisjoint(path.relative_to(folder).parts))
    return sorted(path.relative_to(folder).as_posix() for path in islice(wanted, _SUPPORT_FILES))


def read_text(path: str) -> str | None:
    """`None` for a file that Hermes could not load either, or that is over the limit."""
    file = Path(path)
    try:
        return (
            file.read_text(encoding="utf-8-sig") if file.is_file() and file.stat().st_size <= MAX_SKILL_BYTES else None
        )
    except (OSError, UnicodeDecodeError):
        return None


def read_skill(path: str) -> Skill | None:
    if (text := read_text(path)) is None:
        return None
    head, body = split(text)
    hermes = _mapping(_mapping(head.get("metadata")).get("hermes"))
    conditions = {key: _words(head.get(key)) for key in _CONDITIONS}
    conditions |= {key: _words(hermes.get(key)) for key in _HERMES_CONDITIONS}
    return Skill(
        name=_text(head.get("name"))[:128] or Path(path).parent.name,
        description=_text(head.get("description"))[:4096],
        tags=(_words(hermes.get("tags") or head.get("tags")) + _words(head.get("triggers")))[:64],
        body=body,
        path=path,
        conditions={key: words for key, words in conditions.items() if words},
        is_manual=_is_manual(head, path),
    )


def _is_manual(head: Mapping[str, Any], path: str) -> bool:
    """Claude Code's and Codex's ways of saying so."""
    if str(head.get("disable-model-invocation")).lower() in ("true", "yes"):
        return True
    policy = _mapping(_parse(read_text(_policy_file(path)) or "").get("policy"))
    return str(policy.get("allow_implicit_invocation")).lower() in ("false", "no")


def split(text: str) -> tuple[Mapping[str, Any], str]:
    """The front matter and the body."""
    if not (match := _FRONT_MATTER.match(text)):
        return {}, text
    return _parse(match[1]), text[match.end() :].lstrip("\n")


def _parse(text: str) -> Mapping[str, Any]:
    if sum(map(text.count, "[{")) <= _MAX_NESTING and "- " * _MAX_NESTING not in text:
        try:
            return _mapping(yaml.load(text, _LOADER))
        except (yaml.YAMLError, ValueError, RecursionError):
            pass
    # An unquoted colon in a description is common, and Hermes then reads line by line.
    lines = (line.partition(":") for line in text.split("\n"))
    return {key.strip(): value.strip() for key, colon, value in lines if colon}


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _text(value: object) -> str:
    return " ".join(str(value).split()) if isinstance(value, str | int | float) else ""


def _words(value: object) -> list[str]:
    items: Sequence[object] = value if isinstance(value, list) else _text(value).strip("[]").split(",")
    return [text for text in map(_text, items) if text]
