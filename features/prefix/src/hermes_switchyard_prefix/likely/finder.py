"""Ranking a turn's message without waiting for anything: what is not ready yet is done without."""

from __future__ import annotations

from collections.abc import Sequence

from hermes_switchyard import Embedder
from hermes_switchyard.prompt import ToolSpec

from ..settings import PrefixKit
from . import known
from .defined import Definitions
from .ranking import likely
from .request import Request
from .weights import fitted

_CATALOGS = 16


class Finder:
    def __init__(self, kit: PrefixKit) -> None:
        self._kit = kit
        self._catalogs: dict[tuple[int, ...], Definitions] = {}
        self._embedding: set[Definitions] = set()

    def likely(self, message: str, tools: Sequence[ToolSpec], *, wait: bool = False) -> list[str]:
        """`wait` loads the embedder and embeds new definitions first, and is not for a turn's path."""
        definitions, embedder = self._definitions(tools), self._kit.service(Embedder)
        if not (embedder and embedder.ready(wait=wait) and embedder.name == fitted()["embedder"]):
            return likely(Request(message), definitions)
        if definitions.vectors is None and not known.names().issuperset(definitions.names):
            self._find_vectors(embedder, definitions, wait)
        return likely(Request(message, embedder.embed(message)), definitions)

    def _definitions(self, tools: Sequence[ToolSpec]) -> Definitions:
        key = tuple(tool.checksum for tool in tools)
        if (definitions := self._catalogs.get(key)) is None:
            if len(self._catalogs) >= _CATALOGS:
                self._catalogs.clear()
                self._embedding.clear()
            definitions = self._catalogs[key] = Definitions(tools)
        return definitions

    def _find_vectors(self, embedder: Embedder, definitions: Definitions, wait: bool) -> None:
        def embed() -> None:
            definitions.vectors = embedder.embed_many(definitions.texts, cache=True)

        if wait:
            embed()
        elif definitions not in self._embedding:
            self._embedding.add(definitions)
            stored = embedder.stored(definitions.texts)
            if stored.any(axis=1).all():
                definitions.vectors = stored
            else:
                self._kit.background(embed)
