"""Where a call runs, and which files its paths stand for."""

from __future__ import annotations

import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from attrs import Factory, evolve, field, frozen

from hermes_switchyard import Deadline
from hermes_switchyard.shell import Step, is_literal

from .memory import Memory, is_within, lineage

LOOK_SECONDS = 0.5
"""For all the looks that one call needs."""
_MAX_FOLDERS = 8
_MAX_MATCHES = 2000
_PATTERN = re.compile(r"[*?[]")
_NOT_A_PLAIN_PATH = re.compile(r"^~[^/]|[{\\]|^[A-Za-z]:")


class NoEvidenceError(Exception):
    """The place is remote or unknown, or looking failed or took too long."""


@frozen
class Site:
    folder: str | None = None
    """Where relative paths start, if that is known. It is absolute."""
    project: str | None = None
    """The repository or folder that Hermes was started in. `None` unless its files are this machine's."""
    memory: Memory = Factory(Memory)
    deadline: Deadline = Factory(lambda: Deadline(LOOK_SECONDS))
    _seen: dict[str, str] = field(factory=dict, eq=False, repr=False)
    """Where each path really is, as found for this call. Its steps name the same folders again and again."""

    @classmethod
    def local(cls, folder: str | None, started_in: str, memory: Memory | None = None) -> Site:
        start = os.path.realpath(started_in)
        return cls(folder, repository_of(start) or start, memory or Memory())

    @property
    def is_local(self) -> bool:
        return self.project is not None

    @property
    def home(self) -> str:
        if "~" not in self._seen:
            self._seen["~"] = os.path.realpath(Path.home())
        return self._seen["~"]

    def afresh(self) -> Site:
        """With the whole time for looking still to spend."""
        return Site(self.folder, self.project, self.memory)

    def entering(self, folder: str) -> Site:
        known = not is_pattern(folder) and self._absolute(folder)
        return evolve(self, folder=posixpath.normpath(known) if known else None)

    def of(self, step: Step, will_exist: Callable[[str], bool] = lambda _: False) -> list[Site]:
        """Each place where the step may run: a `cd` before it may have failed, or not have been reached."""
        sites = [self if step.is_local else Site(deadline=self.deadline)]
        for move in step.state.moves:
            entered = [site.entering(folder) for site in sites for folder in move.values]
            exists = (site.folder and (will_exist(site.folder) or _is_folder(site)) for site in entered)
            succeeds = move.certainty == "succeeded" or (move.certainty == "ran" and all(exists))
            sites = list({site.folder: site for site in (entered if succeeds else entered + sites)}.values())
            if len(sites) > _MAX_FOLDERS:
                sites = [*sites[: _MAX_FOLDERS - 1], evolve(sites[0], folder=None)]
        return sites

    def resolve(self, path: str, *, follow: bool = False) -> str | None:
        """The absolute path, if it is known. A link at its end is followed only if asked, or before a slash."""
        absolute = self._absolute(path)
        if absolute is None or not self.is_local:
            return absolute and posixpath.normpath(absolute)
        parent, name = posixpath.split(absolute)
        if follow or name in ("", ".", ".."):
            return self._real(absolute)
        return posixpath.join(self._real(parent), name)

    def in_project(self, path: str) -> bool:
        return self.project is not None and self.project != "/" and is_within(path, self.project)

    def matches(self, path: str) -> list[str]:
        """What exists of a resolved path or pattern. Errs towards more: a pattern ignores case and leading dots."""
        self.check()
        if not is_pattern(path):
            return [path] if os.path.lexists(path) else []
        found = ["/"]
        root, deep, name = path.partition("/**/")
        for part in root.strip("/").split("/"):
            found = self._few(match for folder in found for match in self._children(folder, part))
        if deep:
            found = self._few(match for folder in found for match in self._search(folder, name.lower()))
        return [resolved for match in found if (resolved := self.resolve(match + "/" * path.endswith("/")))]

    def files(self, path: str) -> Iterator[tuple[str, os.stat_result]]:
        """The file, or every file under the folder. Links are not followed."""
        pending = [path]
        while pending:
            self.check()
            current = Path(pending.pop())
            status = current.lstat()
            if stat.S_ISDIR(status.st_mode):
                pending += map(str, current.iterdir())
            else:
                yield str(current), status

    def is_fresh(self, path: str) -> bool:
        """Whether every file there was last changed during a call of the agent's that writes there."""
        return all(self.memory.was_writing(file, status.st_mtime) for file, status in self.files(path))

    def is_agents(self, path: str) -> bool:
        return self.memory.owns(path) and (not self.is_local or not os.path.lexists(path) or self.is_fresh(path))

    def check(self) -> None:
        if not self.is_local or self.deadline.expired:
            raise NoEvidenceError

    def _real(self, path: str) -> str:
        if path not in self._seen:
            parent, name = posixpath.split(path)
            is_plain = parent in self._seen and name not in ("", ".", "..") and not os.path.islink(path)  # noqa: PTH114
            self._seen[path] = posixpath.join(self._seen[parent], name) if is_plain else os.path.realpath(path)
        return self._seen[path]

    def _absolute(self, path: str) -> str | None:
        if not is_literal(path) or _NOT_A_PLAIN_PATH.search(path):
            return None
        if path.startswith("~"):
            return str(Path(path).expanduser()) + "/" * path.endswith("/") if self.is_local else path
        return path if path.startswith("/") else self.folder and posixpath.join(self.folder, path)

    def _few(self, paths: Iterator[str]) -> list[str]:
        found: list[str] = []
        for path in paths:
            found.append(path)
            if len(found) > _MAX_MATCHES:
                raise NoEvidenceError
        return found

    def _children(self, folder: str, name: str) -> Iterator[str]:
        self.check()
        if not is_pattern(name):
            yield from filter(os.path.lexists, [posixpath.join(folder, name)])
        elif Path(folder).is_dir():
            pattern = name.lower().replace("[^", "[!")
            children = Path(folder).iterdir()
            yield from (str(c) for c in children if c.name == name or fnmatchcase(c.name.lower(), pattern))

    def _search(self, root: str, name: str) -> Iterator[str]:
        if fnmatchcase(posixpath.basename(root).lower(), name) and not Path(root).is_dir():
            yield root
        for folder, folders, names in os.walk(root):
            self.check()
            paths = (posixpath.join(folder, child) for child in (*folders, *names))
            depth = name.count("/") + 1
            found = [path for path in paths if fnmatchcase("/".join(path.lower().split("/")[-depth:]), name)]
            folders[:] = [child for child in folders if posixpath.join(folder, child) not in found]
            yield from found


def is_pattern(path: str) -> bool:
    return bool(_PATTERN.search(path))


def first_missing(path: str) -> list[str]:
    """The outermost part of the path that making it would add; nothing if it exists."""
    return list(takewhile(lambda folder: not os.path.lexists(folder), lineage(path)))[-1:]


def repository_of(path: str) -> str | None:
    return next((folder for folder in lineage(path) if os.path.lexists(posixpath.join(folder, ".git"))), None)


def _is_folder(site: Site) -> bool:
    return site.is_local and site.folder is not None and Path(site.folder).is_dir()
