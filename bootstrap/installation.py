"""Where the plugin keeps its packages, and whether they still match the checkout and this Python."""

from __future__ import annotations

import json
import os
import sys
import zlib
from collections.abc import Iterable
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).absolute().parents[1]
HOME = CHECKOUT.parents[1]
# Not in the checkout, which Hermes scans on every update, nor in Hermes's environment, which it rebuilds.
PACKAGES = HOME / "plugin-data" / "hermes-switchyard" / "packages"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor} {EXTENSION_SUFFIXES[0]}"
SETUP = "hermes switchyard setup"

_RECORD = PACKAGES / "installation.json"
_VERSION = 1


class Installation(NamedTuple):
    folder: str
    features: list[str]
    extras: list[str]
    """Other people's features, as given to `--with`."""
    python: str
    source: int
    version: int = _VERSION

    @property
    def path(self) -> Path:
        return PACKAGES / self.folder

    def outdated(self) -> str:
        """Why setup should run again, if it should."""
        if not self.path.is_dir():
            return "Switchyard's packages have been removed."
        if self.python != PYTHON:
            return "Hermes's Python has changed since Switchyard was set up, so some features cannot load."
        if self.source != fingerprint(self.features):
            return "Switchyard has been updated, and the version from before is still running."
        return ""

    def save(self) -> None:
        write_record(_RECORD, self._asdict())


def write_record(path: Path, fields: dict[str, object]) -> None:
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(fields, indent=2), encoding="utf-8")
    draft.replace(path)


def current() -> Installation | None:
    try:
        found = Installation(**json.loads(_RECORD.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return found if found.version == _VERSION else None


def sources(features: Iterable[str]) -> list[Path]:
    return [CHECKOUT / "kernel", *(CHECKOUT / "features" / name for name in features)]


def fingerprint(features: Iterable[str]) -> int:
    """Changes when a source file does. It runs at every start, so it reads sizes and times, not contents."""
    files = []
    for source in sources(features):
        for folder, subfolders, names in os.walk(source):
            subfolders[:] = [name for name in subfolders if not name.startswith((".", "__pycache__"))]
            for name in names:
                stat = os.lstat(f"{folder}/{name}")
                files.append((name, stat.st_size, stat.st_mtime_ns))
    return zlib.crc32(ascii(sorted(files)).encode())
