"""Looking things up in nested configuration, whatever the user has put there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence


def dig(config: object, path: Sequence[str]) -> object:
    """The value at a path of keys, or `None`."""
    for key in path:
        config = config.get(key) if isinstance(config, Mapping) else None
    return config
