"""Questions to git. A repository's own settings can name programs, so only commands that start none are used.

`git status` and `git diff` would run the repository's filters, so a file is compared with its blob here. One that git
converts on the way in, as for line ends or large files, therefore counts as modified.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import stat
import subprocess
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from .memory import is_within
from .site import NoEvidenceError, Site, repository_of

_MAX_HASHED_BYTES = 16 * 2**20
_INERT = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
# A partial clone fetches what it lacks, through whatever transport it names. An empty list allows none.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
_PASSED_ON = ("HOME", "PATH", "XDG_CONFIG_HOME", "SYSTEMROOT")


@frozen
class Repository:
    root: str
    site: Site

    @classmethod
    def around(cls, path: str, site: Site) -> Repository | None:
        site.check()
        root = repository_of(path)
        return cls(root, site) if root else None

    def tracked(self, paths: Sequence[str]) -> dict[str, str]:
        """Each tracked file at or under the paths, with the id of its blob."""
        listing = self._ask("--literal-pathspecs", "ls-files", "--stage", "-z", "--", *paths)
        rows = (line.partition("\t") for line in listing.split("\0") if line)
        return {f"{self.root}/{name}": facts.split()[1] for facts, _, name in rows}

    def ignored(self, paths: Sequence[str]) -> set[str]:
        return set(self._ask("check-ignore", "--stdin", "-z", given="\0".join(paths)).split("\0"))

    def has_staged_changes(self) -> bool:
        return bool(self._ask("diff-index", "--cached", "--name-only", "--ignore-submodules=dirty", "HEAD", "--"))

    def is_revision(self, name: str) -> bool:
        """A branch that only a remote has counts, as `git checkout` would make it."""
        if self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"):
            return True
        return bool(self._ask("for-each-ref", "--count=1", "--format=%(refname)", f"refs/remotes/*/{name}"))

    def branch(self) -> str:
        """Empty if none is checked out."""
        return self._ask("symbolic-ref", "--quiet", "--short", "HEAD").strip()

    def push_target(self, branch: str) -> str:
        """Where a bare `git push` sends the branch, as `origin/main`; empty if nowhere."""
        return self._ask("for-each-ref", "--format=%(push:short)", f"refs/heads/{branch}").strip()

    def is_unchanged(self, path: str, blob: str) -> bool:
        self.site.check()
        file = Path(path)
        status = file.lstat()
        if stat.S_ISLNK(status.st_mode):
            content = os.fsencode(file.readlink())
        elif stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_HASHED_BYTES:
            content = file.read_bytes()
        else:
            return False
        algorithm = "sha1" if len(blob) == 40 else "sha256"
        return hashlib.new(algorithm, b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest() == blob

    def has_copy(self, path: str) -> bool:
        """Whether git could give back this one file as it is now."""
        blob = None if Path(path).is_dir() else self.tracked([path]).get(path)
        return blob is not None and self.is_unchanged(path, blob)

    def _ask(self, *words: str, given: str = "") -> str:
        self.site.check()
        git = shutil.which("git")
        # A project may put its own programs on the PATH.
        if git is None or not Path(git).is_absolute() or is_within(os.path.realpath(git), self.root):
            raise NoEvidenceError
        variables = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        try:
            done = subprocess.run(
                [git, *_INERT, "-C", self.root, *words],
                input=os.fsencode(given),
                capture_output=True,
                env={**variables, **_OFFLINE},
                timeout=self.site.deadline.remaining,
                check=False,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired):
            raise NoEvidenceError from None
        if done.returncode not in (0, 1):  # 1 is git's "no"
            raise NoEvidenceError
        return os.fsdecode(done.stdout)
