"""A profile's lessons, in `lessons.json`. Several processes may serve the profile, so the file is the truth."""

from __future__ import annotations

import base64
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, get_args

import numpy as np

from hermes_switchyard import Kit
from hermes_switchyard.storage import JsonFile

from ..catalog.files import stamp
from ..settings import Settings
from .fingerprint import Fingerprint
from .lessons import MAX_LESSONS, MAX_NEVER, Kind, Lesson, Lessons

_VERSION = 1


class LessonStore:
    def __init__(self, kit: Kit[Settings]) -> None:
        self._kit = kit
        self._read: tuple[str, Lessons] = "", Lessons()
        self._changing = threading.Lock()

    @property
    def _file(self) -> JsonFile:
        return JsonFile(self._kit.data_dir / "lessons.json", _VERSION)

    def current(self) -> Lessons:
        with suppress(OSError):
            file = self._file
            if (now := stamp(str(file.path))) != self._read[0]:
                self._read = now, _parse(file.read())
        return self._read[1]

    def change(self, change: Callable[[Lessons], Lessons]) -> None:
        """Raises `StorageError`."""
        with self._changing:
            lessons = change(self.current())
            self._file.write({"never": lessons.never, "lessons": [_row(lesson) for lesson in lessons.taught]})
            self._read = stamp(str(self._file.path)), lessons

    def erase(self) -> None:
        with self._changing:
            self._file.path.unlink(missing_ok=True)


def _row(lesson: Lesson) -> dict[str, Any]:
    terms, embedder, vector = lesson.request
    row = {"kind": lesson.kind, "skill": lesson.skill, "terms": list(terms.items()), "embedder": embedder}
    return row if vector is None else {**row, "vector": base64.b64encode(vector.tobytes()).decode()}


def _parse(stored: Mapping[str, Any]) -> Lessons:
    """Whatever is damaged is left out."""
    rows, never = (value if isinstance(value, list) else [] for value in (stored.get("lessons"), stored.get("never")))
    taught = []
    for row in rows[-MAX_LESSONS:]:
        with suppress(KeyError, TypeError, ValueError):
            vector = np.frombuffer(base64.b64decode(row["vector"]), np.int8) if "vector" in row else None
            terms = {int(bucket): float(size) for bucket, size in row["terms"]}
            if row["kind"] in get_args(Kind):
                taught.append(Lesson(row["kind"], str(row["skill"]), Fingerprint(terms, str(row["embedder"]), vector)))
    return Lessons(tuple(taught), tuple(map(str, never[-MAX_NEVER:])))
