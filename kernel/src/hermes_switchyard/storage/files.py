"""Files that are replaced in one step, so that a reader or a crash never meets half of one."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from .errors import StorageError, newer_format


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """A draft that becomes `path` if the block ends well. Links and permissions stay; a new file is private."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".draft")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(handle)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str, *, durable: bool = True) -> None:
    """Text is written as UTF-8, with its line endings as given."""
    with replacing(path, durable=durable) as file:
        file.write(content.encode() if isinstance(content, str) else content)


class JsonFile(NamedTuple):
    """A JSON object with a `version` beside its other keys."""

    path: Path
    version: int
    durable: bool = True
    """False does not wait for the disk: for what a turn writes, and can learn again after a power cut."""

    def read(self) -> dict[str, Any]:
        """The other keys. A file that is missing, damaged or of another version has none."""
        stored = self._stored()
        return stored if stored.pop("version", None) == self.version else {}

    def write(self, content: Mapping[str, object]) -> None:
        """Raises `StorageError` if the file cannot be written, or is a newer version's."""
        found = self._stored().get("version")
        if isinstance(found, int) and found > self.version:
            raise newer_format(self.path, found, self.version)
        try:
            write_atomically(self.path, json.dumps({"version": self.version, **content}), durable=self.durable)
        except OSError as error:
            raise StorageError("unavailable", f"{self.path} cannot be written: {error}") from error

    def _stored(self) -> dict[str, Any]:
        try:
            stored = json.loads(self.path.read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        return stored if isinstance(stored, dict) else {}
