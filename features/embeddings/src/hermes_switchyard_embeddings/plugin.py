"""Binds the embedders to Switchyard's hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from hermes_switchyard import Check, Decision, Embedder, Feature, HostedRanker, Kit, MultilingualEmbedder, hookimpl

from .embedders import embedder_of, follow_signs, multilingual_of
from .model_files import ModelError
from .settings import Settings

feature = Feature(summary="Lets the other features match by meaning, with a small model on the CPU.", settings=Settings)


@hookimpl
def services(kit: Kit[Settings]) -> dict[type, object]:
    offered: dict[type, object] = {Embedder: embedder_of(kit)}
    if multilingual := multilingual_of(kit):
        offered[MultilingualEmbedder] = multilingual
    if kit.settings.embedder == "jina":
        from .jina import JinaRanker

        offered[HostedRanker] = kit.shared(JinaRanker)
    return offered


@hookimpl
def warm_up(kit: Kit[Settings]) -> None:
    for embedder in filter(None, (embedder_of(kit), multilingual_of(kit))):
        if not embedder.ready(wait=True):
            reason = "model_unusable" if embedder.on_disk else "model_missing"
            kit.record(Decision("unavailable", reason, detail={"multilingual": embedder is not embedder_of(kit)}))


@hookimpl(tryfirst=True)  # the other features build their indexes with it
def prepare(kit: Kit[Settings], progress: Callable[[str], None]) -> None:
    follow_signs(kit, progress)
    for embedder, without in (
        (embedder_of(kit), "Matching by words only"),
        (multilingual_of(kit), "Reading other languages with the English model"),
    ):
        try:
            if embedder:
                embedder.fetch(progress)
        except ModelError as error:
            progress(f"{without}: {error}")


@hookimpl
def status(kit: Kit[Settings]) -> Iterator[Check]:
    from .checks import checks

    return checks(kit)
