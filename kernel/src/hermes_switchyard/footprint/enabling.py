"""The plugin's place in Hermes's lists of enabled and disabled plugins."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..storage import dig
from . import PLUGIN_ID

_ENABLED, _DISABLED = ("plugins", "enabled"), ("plugins", "disabled")


def is_enabled(config: Mapping[str, Any]) -> bool:
    return PLUGIN_ID in _listed(config, _ENABLED) and PLUGIN_ID not in _listed(config, _DISABLED)


def changes(config: Mapping[str, Any], *, enable: bool) -> dict[tuple[str, ...], object]:
    """What to write in `config.yaml`, as `hermes plugins enable` or `disable` would."""
    join, leave = (_ENABLED, _DISABLED) if enable else (_DISABLED, _ENABLED)
    lists: dict[tuple[str, ...], object] = {}
    if PLUGIN_ID in (names := _listed(config, leave)):
        lists[leave] = [name for name in names if name != PLUGIN_ID]
    if PLUGIN_ID not in (names := _listed(config, join)):
        lists[join] = [*names, PLUGIN_ID]
    return lists


def _listed(config: Mapping[str, Any], path: tuple[str, ...]) -> list[object]:
    names = dig(config, path)
    return list(names) if isinstance(names, list) else []
