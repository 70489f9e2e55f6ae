"""A profile's on-device embedders: one for each model that its settings have named."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hermes_switchyard import Kit
from hermes_switchyard.storage import JsonFile

from .local import DEFAULT_MODEL, MULTILINGUAL_MODEL, LocalEmbedder
from .settings import Settings


class _Shelf:
    def __init__(self, kit: Kit[Settings]) -> None:
        self._by_source: dict[str, LocalEmbedder] = {}
        self._folder: Path | None = None
        with suppress(OSError):  # a read-only home costs the cache, not the model
            self._folder = kit.data_dir
        self._record = JsonFile(self._folder / "languages.json", version=1) if self._folder else None
        self.saw_other_languages = bool(self._record and self._record.read().get("others"))

    def embedder(self, source: str) -> LocalEmbedder:
        if source not in self._by_source:
            self._by_source.setdefault(source, LocalEmbedder(source, self._folder))
        return self._by_source[source]

    def note_other_languages(self) -> None:
        self.saw_other_languages = True
        if self._record:
            self._record.write({"others": True})


def embedder_of(kit: Kit[Settings]) -> LocalEmbedder:
    return kit.shared(_Shelf).embedder(kit.settings.embedding_model or DEFAULT_MODEL)


def multilingual_of(kit: Kit[Settings]) -> LocalEmbedder | None:
    """`None` for a profile that has no use for it, even if another has downloaded it."""
    shelf, languages = kit.shared(_Shelf), kit.settings.languages
    wanted = languages == "all" or (languages == "auto" and shelf.saw_other_languages)
    return shelf.embedder(MULTILINGUAL_MODEL) if wanted else None


def unheeded_sign(kit: Kit[Settings]) -> str | None:
    """Why `auto` should add the multilingual model, if it has not yet."""
    from .signs import sign_of_other_languages

    return sign_of_other_languages(kit) if kit.settings.languages == "auto" and not multilingual_of(kit) else None


def follow_signs(kit: Kit[Settings], progress: Callable[[str], None]) -> None:
    if sign := unheeded_sign(kit):
        progress(f"Adding a model for other languages (219 MB), since {sign}. `setup --languages en` does without.")
        kit.shared(_Shelf).note_other_languages()
