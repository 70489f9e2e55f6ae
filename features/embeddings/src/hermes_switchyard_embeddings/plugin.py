"""Binds the embedders to Switchyard's hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from hermes_switchyard import Check, Decision, Embedder, Feature, HostedRanker, JevError, Kit, hookimpl

from .settings import Settings

if TYPE_CHECKING:
    from .local import LocalEmbedder

feature = Feature(summary="Lets the other features match by meaning, with a small model on the CPU.", settings=Settings)


@hookimpl
def services(kit: Kit[Settings]) -> dict[type, object]:
    offered: dict[type, object] = {Embedder: _embedder(kit)}
    if kit.settings.embedder == "jina":
        from .jina import JinaRanker

        offered[HostedRanker] = kit.shared(JinaRanker)
    return offered


@hookimpl
def warm_up(kit: Kit[Settings]) -> None:
    embedder = _embedder(kit)
    if not embedder.ready(wait=True):
        kit.record(Decision("unavailable", "model_unusable" if embedder.on_disk else "model_missing"))


@hookimpl(tryfirst=True)  # the other features build their indexes with it
def prepare(kit: Kit[Settings], progress: Callable[[str], None]) -> None:
    from .local import ModelError

    embedder = _embedder(kit)
    try:
        embedder.fetch(progress)
    except ModelError as error:
        progress(f"Matching by words only: {error}")


@hookimpl
def status(kit: Kit[Settings]) -> Iterator[Check]:
    embedder = _embedder(kit)
    if embedder.ready(wait=True):
        yield Check("embedding model", True, embedder.name)
    else:
        fault = "cannot be loaded" if embedder.on_disk else "is not on this machine"
        detail = f"{embedder.source} {fault}, so features match by words only"
        yield Check("embedding model", False, detail, "hermes switchyard setup")
    if kit.settings.embedder == "jina":
        yield _jina_check(kit)


def _jina_check(kit: Kit[Settings]) -> Check:
    try:
        hosting = kit.hosting(service=kit.settings.jina("embeddings"))
    except JevError:
        fix = "hermes config unset plugins.entries.hermes-switchyard.settings.jina_endpoint"
        return Check("Jina", False, "jina_endpoint must be https, or http on loopback", fix)
    if hosting:
        return Check("Jina", True, "ranks skills; gets the current message, skill names and descriptions")
    fix = "hermes config set JINA_API_KEY <key>" if hosting.reason == "credential_required" else ""
    return Check("Jina", False, f"not used ({hosting.reason}), so skills are ranked on the device", fix)


def _embedder(kit: Kit[Settings]) -> LocalEmbedder:
    from .local import DEFAULT_MODEL, LocalEmbedder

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
