"""A profile's catalog, kept current. A turn waits briefly for the lexical index, and never for vectors."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial

from hermes_switchyard import Embedder, Kit

from .. import _hermes
from ..ranking import weights
from ..ranking.router import Router
from ..ranking.vectors import Vectors
from ..settings import Settings
from . import snapshot
from .files import Listing
from .snapshot import Snapshot, Source

_CACHE = "index.zip"
_WAIT_SECONDS = 1.5
_FILES_CHECKED_IN_TURN = 1_000
_CHECK_EVERY_SECONDS = 5


class Library:
    def __init__(self, kit: Kit[Settings]) -> None:
        self._kit = kit
        self.on_trial = False
        self.trial_root: str | None = None
        """A folder that `switchyard try` uses in place of the profile's."""
        self._snapshot: Snapshot | None = None
        self._vectors: tuple[object, Vectors] | None = None
        """With the index that they were made for."""
        self._jobs: dict[object, Future[None]] = {}
        self._indexing, self._embedding = threading.Lock(), threading.Lock()
        self._checked = 0.0

    def router(self) -> Router | None:
        """For a turn. `None` until there is an index of these skills."""
        current, source = self._snapshot, self._source()
        if current is None or current.source != source or self._has_changed(current.listing):
            wait([self._start(self.refresh)], _WAIT_SECONDS)
            current = self._snapshot
        if current is None or current.source != source:
            return None
        made_for, vectors = self._vectors or (None, None)
        if made_for is current.index:
            return Router(current.skills, current.index, vectors)
        if self._embedder():
            self._start(self.embed)
        return Router(current.skills, current.index)

    def claim_order(self) -> dict[str, int]:
        """By path. Of two skills with one name, the lower has it."""
        return {path: at for at, path in enumerate(self._snapshot.listing.files if self._snapshot else ())}

    def refresh(self) -> None:
        with self._indexing:
            self._checked = time.monotonic()
            earlier, source = self._snapshot, self._source()
            if earlier is None and not self.trial_root:
                with suppress(OSError):
                    earlier = snapshot.load(self._kit.data_dir / _CACHE)
            if earlier and earlier.source == source and earlier.listing.is_current():
                self._snapshot = earlier
                return
            self._snapshot = current = snapshot.take(source, earlier)
            if not self.trial_root:
                with suppress(OSError):  # a full disk costs the next process a rebuild
                    snapshot.save(current, self._kit.data_dir / _CACHE)

    def embed(self) -> None:
        with self._embedding:
            current, embedder = self._snapshot, self._embedder()
            if current and current.skills and embedder and not (self._vectors and self._vectors[0] is current.index):
                embed = partial(embedder.embed_many, cache=True)
                self._vectors = current.index, Vectors.of(embedder.name, current.texts(), embed)

    def _source(self) -> Source:
        if self.trial_root:
            return Source([self.trial_root])
        descriptions = {name: text for name, text in self._kit.settings.candidates.items() if text}
        return Source(_hermes.skill_roots(self._kit.home), descriptions)

    def _has_changed(self, listing: Listing) -> bool:
        if len(listing.files) <= _FILES_CHECKED_IN_TURN:
            return not listing.is_current()
        # Too many files to look at on every turn: a new one shows in its folder, and an edit a little later.
        if time.monotonic() - self._checked > _CHECK_EVERY_SECONDS:
            self._start(self.refresh)
        return not Listing({}, listing.folders).is_current()

    def _embedder(self) -> Embedder | None:
        return weights.usable(self._kit.service(Embedder))

    def _start(self, job: Callable[[], None]) -> Future[None]:
        if job not in self._jobs or self._jobs[job].done():
            self._jobs[job] = self._kit.background(job)
        return self._jobs[job]
