"""Whether the user chose the cache's life, which Hermes's merged settings do not say."""

from __future__ import annotations

from hermes_switchyard import Internals
from hermes_switchyard.storage import dig

INTERNALS = Internals()
_OWN_CONFIG = INTERNALS.add(
    "hermes_cli.config:read_raw_config", "seeing whether you set `cache_ttl`", "markers keep the life that Hermes gives"
)


def life_is_chosen() -> bool:
    read = _OWN_CONFIG.find()
    return read is None or dig(read(), ("prompt_caching", "cache_ttl")) is not None
