"""The files under the root by base name, kept current by rereading only the folders that changed."""

from __future__ import annotations

import os
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .sources import is_private

MAX_ENTRIES = 100_000
QUICK_ENTRIES = 2_500
"""What a turn can spare the time to go through."""
_FOLDER_COST = 10
_GENERATED = frozenset({"node_modules", "__pycache__", "site-packages", "venv"})
_SETTLED_NS = 2 * 10**9  # file times are coarse, so a folder changed this recently may change again unnoticed


class _Folder(NamedTuple):
    modified: int | None
    files: tuple[str, ...]
    folders: tuple[str, ...]


def fold(name: str) -> str:
    """macOS decomposes accents in file names, and people ignore case."""
    return unicodedata.normalize("NFC", name).casefold()


class Listing:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.is_quick = True
        """False once the root has proved too large to go through during a turn."""
        self._folders: dict[str, _Folder] = {}
        self._places: dict[str, list[str]] = {}
        self._endings: set[str] = set()

    def __iter__(self) -> Iterator[PurePosixPath]:
        """Shallow files first."""
        return (PurePosixPath(place, name) for place, folder in self._folders.items() for name in folder.files)

    def has_ending(self, ending: str) -> bool:
        """Whether some file has this extension or, after a separator, this whole name."""
        return fold(ending.lstrip("./\\`@")).rpartition(".")[2] in self._endings

    def ending_with(self, tail: PurePosixPath) -> list[PurePosixPath]:
        ending = fold(f"/{tail}")
        return [PurePosixPath(path) for path in self._places.get(fold(tail.name), ()) if fold(path).endswith(ending)]

    def refresh(self, limit: int = MAX_ENTRIES) -> None:
        """Part of a root cannot show that a name is unique, so a walk that passes `limit` is dropped."""
        folders: dict[str, _Folder] = {}
        places, entries = ["."], 0
        for place in places:
            folder = folders[place] = self._read(place, limit)
            places += (f"{place}/{name}" for name in folder.folders)
            entries += len(folder.files) + _FOLDER_COST * len(folder.folders)
            if entries > limit:
                break
        self.is_quick = entries <= QUICK_ENTRIES
        if entries <= limit and folders != self._folders:
            by_name = defaultdict(list)
            for place, folder in folders.items():
                for name in folder.files:
                    by_name[fold(name)].append(f"{place}/{name}")
            self._endings = {name.rpartition(".")[2] for name in by_name}
            self._folders, self._places = folders, dict(by_name)

    def _read(self, place: str, limit: int) -> _Folder:
        path = f"{self.root}/{place}"
        files, folders = [], []
        try:
            modified = os.stat(path).st_mtime_ns  # noqa: PTH116 - a Path costs more than the call
            if (known := self._folders.get(place)) and known.modified == modified:
                return known
            with os.scandir(path) as entries:
                for entry, _ in zip(entries, range(2 * limit), strict=False):
                    if entry.is_file(follow_symlinks=False):
                        files.append(entry.name)
                    elif entry.is_dir(follow_symlinks=False) and not _is_skipped(entry.name):
                        folders.append(entry.name)
        except OSError:
            return _Folder(None, (), ())
        settled = time.time_ns() - modified > _SETTLED_NS
        return _Folder(modified if settled else None, tuple(sorted(files)), tuple(sorted(folders)))


def _is_skipped(folder: str) -> bool:
    return folder in _GENERATED or is_private(folder)
