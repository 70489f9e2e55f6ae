"""Binds the embedders to Switchyard's hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from hermes_switchyard import Check, Decision, Embedder, Feature, HostedRanker, Kit, hookimpl

from .embedders import embedder_of
from .model_files import ModelError
from .settings import Settings

feature = Feature(summary="Lets the other features match by meaning, with a small model on the CPU.", settings=Settings)


@hookimpl
def services(kit: Kit[Settings]) -> dict[type, object]:
    offered: dict[type, object] = {Embedder: embedder_of(kit)}
    if kit.settings.embedder == "jina":
        from .jina import JinaRanker

        offered[HostedRanker] = kit.shared(JinaRanker)
    return offered


@hookimpl
def warm_up(kit: Kit[Settings]) -> None:
    embedder = embedder_of(kit)
    if not embedder.ready(wait=True):
        kit.record(Decision("unavailable", "model_unusable" if embedder.on_disk else "model_missing"))


@hookimpl(tryfirst=True)  # the other features build their indexes with it
def prepare(kit: Kit[Settings], progress: Callable[[str], None]) -> None:
    embedder = embedder_of(kit)
    try:
        embedder.fetch(progress)
    except ModelError as error:
        progress(f"Matching by words only: {error}")


@hookimpl
def status(kit: Kit[Settings]) -> Iterator[Check]:
    from .checks import checks

    return checks(kit)
