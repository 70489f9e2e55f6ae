"""Reading and editing a profile's `config.yaml`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml as pyyaml

from ..contract.contributions import UsageError
from ..footprint import config_edits
from ..storage import StorageError


def read(home: Path) -> Mapping[str, Any]:
    path = home / "config.yaml"
    return _parse(path.read_bytes()) if path.exists() else {}


def is_readable(home: Path) -> bool:
    try:
        return isinstance(read(home), Mapping)
    except (OSError, pyyaml.YAMLError):
        return False


@lru_cache(maxsize=8)
def _parse(content: bytes) -> Mapping[str, Any]:
    return pyyaml.safe_load(content) or {}


def update(home: Path, changes: Mapping[tuple[str, ...], object]) -> None:
    """`config_edits.update`, for commands: a file that cannot be edited is the user's to mend."""
    try:
        config_edits.update(home, changes)
    except StorageError as error:
        raise UsageError(str(error)) from None
