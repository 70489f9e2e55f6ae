"""What the agent has done in one conversation."""

from __future__ import annotations

import posixpath
import threading
from collections import deque
from collections.abc import Sequence

_MAX_PATHS = 4096
_MAX_SPELLS = 4096
_CLOCK_SLACK = 0.02  # a file's time comes from a coarser clock than ours


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def lineage(path: str) -> list[str]:
    """The path, then each folder above it."""
    paths = [path]
    while (parent := posixpath.dirname(paths[-1])) not in ("", paths[-1]):
        paths.append(parent)
    return paths


class Memory:
    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        """What its commands have set in the terminal, which keeps them from one call to the next."""
        self.script_moved = False
        """A script has changed its folder, which a newer Hermes keeps for the next script."""
        self._own: dict[str, None] = {}
        self._met: dict[str, None] = {}
        self._spells: deque[tuple[float, float, Sequence[str]]] = deque(maxlen=_MAX_SPELLS)
        self._lock = threading.Lock()

    def claim(self, path: str) -> None:
        """All that would be lost with this path is the agent's: it made it, or git has what was there before."""
        self._keep(self._own, path)

    def disown(self, path: str) -> None:
        """Something of the user's may now be at this path, so no folder around it is only the agent's."""
        with self._lock:
            for claimed in [own for own in self._own if is_within(path, own) or is_within(own, path)]:
                del self._own[claimed]

    def owns(self, path: str) -> bool:
        return any(folder in self._own for folder in lineage(path))

    def meet(self, path: str) -> None:
        """The agent found something at this path."""
        self._keep(self._met, path)

    def has_met(self, path: str) -> bool:
        return path in self._met or len(self._met) >= _MAX_PATHS

    def worked(self, start: float, end: float, paths: Sequence[str]) -> None:
        with self._lock:
            self._spells.extend([(start - _CLOCK_SLACK, end, paths)] if paths else [])

    def was_writing(self, path: str, moment: float) -> bool:
        """Whether a call that writes there was running. A file changed at any other time is someone else's work."""
        with self._lock:
            running = (paths for start, end, paths in reversed(self._spells) if start <= moment <= end)
            return any(is_within(path, written) for paths in running for written in paths)

    def _keep(self, paths: dict[str, None], path: str) -> None:
        with self._lock:
            paths[path] = None
            if len(paths) > _MAX_PATHS:
                del paths[next(iter(paths))]
