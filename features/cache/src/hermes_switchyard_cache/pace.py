"""How a platform or a cron job really pauses, counted from its own requests."""

from __future__ import annotations

import re
import threading
from contextlib import suppress
from typing import Any

import attrs

from hermes_switchyard import Kit, Turn
from hermes_switchyard.prompt import FIVE_MINUTES, ONE_HOUR
from hermes_switchyard.storage import JsonFile, StorageError

_MAX_AUDIENCES = 256
_REQUESTS_REMEMBERED = 2_000
_STARTS_REMEMBERED = 50
_CRON_RUN = re.compile(r"cron_(.+)_\d{8}_\d{6}")


@attrs.frozen
class Pace:
    """A break is a pause that a cache of an hour would outlive, and one of five minutes would not."""

    requests: float = 0.0
    breaks: float = 0.0
    """Within a conversation."""
    gaps: float = 0.0
    """Breaks between any two requests, which lose the system prompt too."""
    cold_starts: float = 0.0
    """Requests after more than an hour."""
    used_at: float = 0.0

    @property
    def chance_of_break(self) -> float:
        """After any one request. It leans towards none while there is little to go on."""
        return self.breaks / (self.requests + 4)

    def after_request(self, now: float, pause: float | None) -> Pace:
        """`pause` is the conversation's own."""
        gap = now - self.used_at
        fading = 1 - 1 / _REQUESTS_REMEMBERED
        starts_fading = 1 - 1 / _STARTS_REMEMBERED if gap >= FIVE_MINUTES else 1
        return Pace(
            requests=self.requests * fading + 1,
            breaks=self.breaks * fading + _is_break(pause or 0),
            gaps=self.gaps * starts_fading + _is_break(gap),
            cold_starts=self.cold_starts * starts_fading + (gap >= ONE_HOUR),
            used_at=now,
        )


def audience_of(turn: Turn) -> str:
    job = _CRON_RUN.fullmatch(turn.conversation.id)
    return f"cron {job[1]}" if job else turn.platform


class Paces:
    """Kept on disk, since cron and `hermes chat -q` start a process for each turn."""

    def __init__(self, kit: Kit[Any]) -> None:
        self._kit = kit
        self._lock = threading.Lock()
        self._paces = self._read()

    def note(self, audience: str, now: float, pause: float | None) -> Pace:
        with self._lock:
            if now - self._paces.get(audience, Pace()).used_at >= FIVE_MINUTES:
                self._merge()  # the pause may be only this process's
            pace = self._paces[audience] = self._paces.get(audience, Pace()).after_request(now, pause)
            return pace

    def save(self) -> None:
        with self._lock, suppress(OSError, StorageError):
            self._merge()
            self._file().write({"audiences": {name: attrs.asdict(pace) for name, pace in self._paces.items()}})

    def _merge(self) -> None:
        """Of two processes' counts, the later stands."""
        both = sorted([*self._read().items(), *self._paces.items()], key=lambda item: item[1].used_at)
        self._paces = dict(both[-2 * _MAX_AUDIENCES :])

    def _read(self) -> dict[str, Pace]:
        with suppress(OSError, AttributeError, TypeError, ValueError):
            stored = self._file().read().get("audiences", {})
            return {name: Pace(**{key: float(n) for key, n in pace.items()}) for name, pace in stored.items()}
        return {}

    def _file(self) -> JsonFile:
        return JsonFile(self._kit.data_dir / "pace.json", version=1, durable=False)


def _is_break(seconds: float) -> bool:
    return FIVE_MINUTES <= seconds < ONE_HOUR
