"""Which tools are used often enough, on each platform, to stay whole."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from hermes_switchyard import now
from hermes_switchyard.storage import JsonFile, StorageError

from . import _hermes
from .settings import PrefixKit

AT_FIRST = frozenset({"patch", "read_file", "search_files", "terminal", "write_file"})

_DAY = 86_400
_HOLDS_FOR = 7 * _DAY
"""Conversations share the cache of their tools, and every change loses it."""
_LOOKS_BACK = 60 * _DAY
_COUNTS_EVERY = 3_600
_FEWEST_CONVERSATIONS, _MOST_CONVERSATIONS = 20, 100
# A held call costs about what a tool's prose does in three conversations. The gap keeps a tool from going to and fro.
_JOINS_AT, _LEAVES_UNDER = 1 / 3, 1 / 10


def revised(everyday: Collection[str], conversations: Sequence[Collection[str]]) -> frozenset[str]:
    """`conversations` has the tools that each one called."""
    counts = Counter(tool for called in conversations for tool in called)
    shares = {tool: count / len(conversations) for tool, count in counts.items()}
    return frozenset(
        tool for tool, share in shares.items() if share >= (_LEAVES_UNDER if tool in everyday else _JOINS_AT)
    )


class Everyday:
    def __init__(self, kit: PrefixKit) -> None:
        self._kit = kit
        self._counted_at = 0.0
        self._counting = threading.Lock()

    def on(self, platform: str) -> frozenset[str]:
        """Read from the file each time, so that all of a profile's processes agree."""
        return frozenset(self._platforms().get(platform or "cli", {}).get("tools", AT_FIRST))

    @property
    def is_due(self) -> bool:
        return abs(now() - self._counted_at) > _COUNTS_EVERY

    def revise(self) -> None:
        """Not for a turn's path: it reads Hermes's history."""
        with self._counting:
            if not self.is_due:
                return
            self._counted_at = now()
            platforms = self._platforms()
            used = _hermes.tools_used(self._kit.home, since=now() - _LOOKS_BACK, most=_MOST_CONVERSATIONS)
            changes = {
                platform: {"tools": sorted(revised(self.on(platform), conversations)), "since": now()}
                for platform, conversations in used.items()
                if len(conversations) >= _FEWEST_CONVERSATIONS
                and abs(now() - platforms.get(platform, {}).get("since", 0)) > _HOLDS_FOR
            }
            if changes:
                with suppress(StorageError):  # the earlier choice stands
                    self._file().write({"platforms": platforms | changes})

    def _platforms(self) -> dict[str, dict[str, Any]]:
        with suppress(OSError):  # a home that cannot be written has no folder for us
            return dict(self._file().read().get("platforms", {}))
        return {}

    def _file(self) -> JsonFile:
        return JsonFile(self._kit.data_dir / "everyday.json", version=1)
