"""A profile's on-device embedders: one for each model that its settings have named."""

from __future__ import annotations

from contextlib import suppress

from hermes_switchyard import Kit

from .local import DEFAULT_MODEL, LocalEmbedder
from .settings import Settings


def embedder_of(kit: Kit[Settings]) -> LocalEmbedder:
    source = kit.settings.embedding_model or DEFAULT_MODEL
    embedders = kit.shared(_by_source)
    if source not in embedders:
        cache_dir = None
        with suppress(OSError):  # a read-only home costs the cache, not the model
            cache_dir = kit.data_dir
        embedders.setdefault(source, LocalEmbedder(source, cache_dir))
    return embedders[source]


def _by_source(kit: Kit[Settings]) -> dict[str, LocalEmbedder]:
    return {}
