"""What is remembered about the approved root between turns: its listing, and vectors for its files."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from hermes_switchyard import Embedder, Kit, embedders

from . import meaning, passages, ranking, sources
from .listing import QUICK_ENTRIES, Listing
from .settings import Settings
from .sources import PassedOverError

_FILES_CONSIDERED = 2_000
_INDEXED_FILE_BYTES = 100_000
_INDEXED_FILES = 200
_INDEXED_STATEMENTS = 2_000


class Shelf:
    def __init__(self, kit: Kit[Settings]) -> None:
        self._kit = kit
        self._listing: Listing | None = None
        self._walking = threading.Lock()
        self._embedding = threading.Lock()

    def listing(self, root: Path) -> Listing:
        """As last read."""
        listing = self._listing  # another conversation, in another project, may replace it meanwhile
        if listing is None or listing.root != root:
            self._listing = listing = Listing(root)
            listing.refresh(QUICK_ENTRIES)
        return listing

    def refresh(self, listing: Listing) -> None:
        """At once for a small root. A large one is brought up to date for the next turn."""
        if listing.is_quick:
            listing.refresh(QUICK_ENTRIES)
        if not listing.is_quick:
            self._unless_busy(self._walking, listing.refresh)

    def embed_later(self, embedder: Embedder, texts: list[str]) -> None:
        self._unless_busy(self._embedding, partial(embedder.embed_many, texts, cache=True))

    def index(self, root: Path) -> None:
        """Embed the newest small files, so that even the first question about one is matched by meaning."""
        listing = self.listing(root)
        with self._walking:
            listing.refresh()
        for embedder in embedders(self._kit):
            if ranking.is_usable(embedder, wait=True):
                with self._embedding:
                    embedder.embed_many(list(islice(_newest_gists(listing), _INDEXED_STATEMENTS)), cache=True)

    def _unless_busy(self, lock: threading.Lock, job: Callable[[], object]) -> None:
        def run() -> None:
            with lock:
                job()

        if not lock.locked():
            self._kit.background(run)


def _newest_gists(listing: Listing) -> Iterator[str]:
    modified = {}
    for path in islice(listing, _FILES_CONSIDERED):
        with suppress(OSError):
            status = Path(listing.root, path).lstat()
            if status.st_size <= _INDEXED_FILE_BYTES:
                modified[path] = status.st_mtime
    for path in sorted(modified, key=modified.__getitem__, reverse=True)[:_INDEXED_FILES]:
        with suppress(PassedOverError):
            yield from meaning.gists(passages.split(sources.read(listing.root, path)))
