"""A copy of the plugin's settings between `uninstall` and the next `setup`.

Hermes 0.22's `plugins remove` deletes them, and with them any that kept text on this machine or a gate shut.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..storage import JsonFile, dig
from . import SETTINGS_PATH, data_folder


def is_stale(home: Path, config: Mapping[str, Any]) -> bool:
    settings = dig(config, SETTINGS_PATH)
    return bool(settings) and settings != _file(home).read().get("settings")


def keep(home: Path, config: Mapping[str, Any]) -> None:
    _file(home).write({"settings": dig(config, SETTINGS_PATH)})


def to_restore(home: Path, config: Mapping[str, Any]) -> dict[tuple[str, ...], object]:
    """What to write in `config.yaml`: nothing, unless it has no settings of ours."""
    spare = _file(home).read().get("settings")
    return {SETTINGS_PATH: spare} if spare and not dig(config, SETTINGS_PATH) else {}


def discard(home: Path) -> None:
    if (path := _file(home).path).exists():
        path.unlink()


def _file(home: Path) -> JsonFile:
    return JsonFile(data_folder(home) / "spare-settings.json", version=1)
