"""What `switchyard status` says about the embedders."""

from __future__ import annotations

from collections.abc import Iterator

from hermes_switchyard import Check, JevError, Kit

from .embedders import embedder_of, multilingual_of, unheeded_sign
from .model_files import LibraryError, is_hub_id
from .settings import Settings

_MODEL = "embedding model"
_LANGUAGES = "languages"
_SETTINGS = "plugins.entries.hermes-switchyard.settings"


def checks(kit: Kit[Settings]) -> Iterator[Check]:
    yield _model_check(kit)
    yield _languages_check(kit)
    if kit.settings.embedder == "jina":
        yield _jina_check(kit)


def _model_check(kit: Kit[Settings]) -> Check:
    embedder = embedder_of(kit)
    if (problem := embedder.problem()) is None:
        return Check(_MODEL, True, embedder.name)
    if isinstance(problem, LibraryError):
        detail = f"{problem}, so features match by words only. Install that library again, or do without the model"
        return Check(_MODEL, False, detail, f"hermes switchyard features {kit.name} off")
    fault = f"cannot be loaded ({problem})" if embedder.on_disk else "is not on this machine"
    # `setup` downloads, which cannot mend a folder.
    fix = (
        "hermes switchyard setup" if is_hub_id(embedder.source) else f"hermes config unset {_SETTINGS}.embedding_model"
    )
    return Check(_MODEL, False, f"{embedder.source} {fault}, so features match by words only", fix)


def _languages_check(kit: Kit[Settings]) -> Check:
    if (embedder := multilingual_of(kit)) is None:
        sign = unheeded_sign(kit)
        advice = f", but {sign}: `hermes switchyard setup --languages all` adds the others" if sign else ""
        return Check(_LANGUAGES, True, f"English{advice}")
    if (problem := embedder.problem()) is None:
        return Check(_LANGUAGES, True, f"all, with {embedder.name}")
    fault = f"cannot be loaded ({problem})" if embedder.on_disk else "is not on this machine"
    detail = f"{embedder.source} {fault}, so other languages are read poorly"
    return Check(_LANGUAGES, False, detail, "hermes switchyard setup")


def _jina_check(kit: Kit[Settings]) -> Check:
    try:
        hosting = kit.hosting(service=kit.settings.jina("embeddings"))
    except JevError:
        fix = f"hermes config unset {_SETTINGS}.jina_endpoint"
        return Check("Jina", False, "jina_endpoint must be https, or http on loopback", fix)
    if hosting:
        return Check("Jina", True, "ranks skills; gets the current message, skill names and descriptions")
    fix = "hermes config set JINA_API_KEY <key>" if hosting.reason == "credential_required" else ""
    return Check("Jina", False, f"not used ({hosting.reason}), so skills are ranked on the device", fix)
