"""A profile's catalogs, kept current. A turn waits briefly for the lexical index, and never for vectors."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial

from hermes_switchyard import Embedder, Kit, embedders

from .. import _hermes
from ..ranking import weights
from ..ranking.vectors import Vectors
from ..settings import Settings
from . import snapshot
from .files import Listing
from .snapshot import Snapshot, Source

_CACHE = "index.zip"
_WAIT_SECONDS = 1.5
_FILES_CHECKED_IN_TURN = 1_000
_CHECK_EVERY_SECONDS = 5
_CATALOGS = 4


class Library:
    """One process may serve conversations in several projects, and each project has skills of its own."""

    def __init__(self, kit: Kit[Settings]) -> None:
        self._kit = kit
        self.on_trial = False
        self.trial_root: str | None = None
        """A folder that `switchyard try` uses in place of the profile's."""
        self._catalogs: list[Catalog] = []
        """The one used last comes first."""
        self._choosing = threading.Lock()

    def catalog(self) -> Catalog:
        """For the conversation that this thread serves."""
        source = self._source()
        with self._choosing:
            found = next((catalog for catalog in self._catalogs if catalog.source == source), None)
            if found is None:
                seed = self._catalogs[0].snapshot if self._catalogs else None
                found = Catalog(self._kit, source, seed, is_stored=not self.trial_root)
            self._catalogs = [found, *(other for other in self._catalogs if other is not found)][:_CATALOGS]
        return found

    def _source(self) -> Source:
        if self.trial_root:
            return Source({self.trial_root: _hermes.PROFILE_TIER})
        descriptions = {name: text for name, text in self._kit.settings.candidates.items() if text}
        return Source(_hermes.skill_roots(self._kit.home), descriptions)


class Catalog:
    """The skills under one set of roots. `snapshot` may start as another's, whose files then need no second read."""

    def __init__(self, kit: Kit[Settings], source: Source, seed: Snapshot | None, *, is_stored: bool) -> None:
        self._kit, self.source, self.snapshot, self._is_stored = kit, source, seed, is_stored
        self._vectors: dict[str, tuple[object, Vectors]] = {}
        """By embedder, with the index that they were made for."""
        self._jobs: dict[object, Future[None]] = {}
        self._indexing, self._embedding = threading.Lock(), threading.Lock()
        self._checked = 0.0

    def current(self) -> Snapshot | None:
        """For a turn. `None` until there is an index of these skills."""
        current = self.snapshot
        if current is None or current.source != self.source or self._has_changed(current.listing):
            wait([self._start(self.refresh)], _WAIT_SECONDS)
            current = self.snapshot
        return current if current and current.source == self.source else None

    def vectors(self, current: Snapshot, embedder: Embedder | None) -> Vectors | None:
        """For a turn. Missing ones are made in the background."""
        vectors = self._made(current, embedder) if embedder else None
        if embedder and vectors is None:
            self._start(self.embed)
        return vectors

    def refresh(self) -> None:
        with self._indexing:
            self._checked = time.monotonic()
            earlier = self.snapshot
            if earlier is None and self._is_stored:
                with suppress(OSError):
                    earlier = snapshot.load(self._kit.data_dir / _CACHE)
            if earlier and earlier.source == self.source and earlier.listing.is_current():
                self.snapshot = earlier
                return
            self.snapshot = current = snapshot.take(self.source, earlier)
            if self._is_stored:
                with suppress(OSError):  # a full disk costs the next process a rebuild
                    snapshot.save(current, self._kit.data_dir / _CACHE)

    def embed(self) -> None:
        with self._embedding:
            for embedder in filter(weights.usable, embedders(self._kit)):
                if (current := self.snapshot) and current.skills and self._made(current, embedder) is None:
                    embed = partial(embedder.embed_many, cache=True)
                    self._vectors[embedder.name] = current.index, Vectors.of(embedder.name, current.texts(), embed)

    def _made(self, current: Snapshot, embedder: Embedder) -> Vectors | None:
        made_for, vectors = self._vectors.get(embedder.name, (None, None))
        return vectors if made_for is current.index else None

    def _has_changed(self, listing: Listing) -> bool:
        if len(listing.files) <= _FILES_CHECKED_IN_TURN:
            return not listing.is_current()
        # Too many files to look at on every turn: a new one shows in its folder, and an edit a little later.
        if time.monotonic() - self._checked > _CHECK_EVERY_SECONDS:
            self._start(self.refresh)
        return not Listing({}, listing.folders).is_current()

    def _start(self, job: Callable[[], None]) -> Future[None]:
        if job not in self._jobs or self._jobs[job].done():
            self._jobs[job] = self._kit.background(job)
        return self._jobs[job]
