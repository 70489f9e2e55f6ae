"""Where SQLite's write-ahead log is safe. The rules are those that Hermes has for its own databases."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

_MOUNTS = Path("/proc/mounts")
_SHARED_WITH_A_VM = ("virtiofs", "fuse.virtiofs", "9p")  # WAL's shared memory is silently incoherent on these

_forbidden: set[Path] = set()


def forbid_wal(folder: Path) -> None:
    """For a profile whose `database.journal_mode` is `delete`, as it must be on NFS."""
    _forbidden.add(folder)


def wal_is_safe(path: Path) -> bool:
    import sqlite3

    if has_wal_reset_bug(sqlite3.sqlite_version_info) or not _forbidden.isdisjoint(path.parents):
        return False
    return not _file_system(path.parent).startswith(_SHARED_WITH_A_VM)


def has_wal_reset_bug(version: tuple[int, int, int]) -> bool:
    """It can corrupt a file that two connections write at once: https://sqlite.org/wal.html#walresetbug."""
    backported = (3, 44, 6) <= version < (3, 45, 0) or (3, 50, 7) <= version < (3, 51, 0)
    return version < (3, 51, 3) and not backported


@cache
def _file_system(folder: Path) -> str:
    """Its type, or "" on a system that has no table of mounts."""
    try:
        mounts = [line.split() for line in _MOUNTS.read_text(errors="replace").splitlines()]
    except OSError:
        return ""
    types = {Path(_unescape(mount_point)): kind for _, mount_point, kind, *_ in mounts}
    folder = folder.resolve()
    return next((types[place] for place in (folder, *folder.parents) if place in types), "")


def _unescape(mount_point: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), mount_point)
