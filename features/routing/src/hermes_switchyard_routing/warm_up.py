"""Getting ready to route, off the turn's path."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable

from hermes_switchyard import Embedder, HostedRanker, Kit, MultilingualEmbedder

from . import _hermes, turn  # noqa: F401 (so that the first turn need not import it)
from .catalog.library import Library
from .offer import Offers
from .ranking.request import read
from .settings import Settings


def get_ready(kit: Kit[Settings], progress: Callable[[str], object] = str) -> None:
    """Words first, so that a turn that comes early can use them."""
    catalog = kit.shared(Library).catalog()
    catalog.refresh()
    offer = kit.shared(Offers).of(None)
    if offer is None or not offer.skills:
        return
    offer.rank(read("load the weights and word lists"))
    _hermes.renderer()
    for service, purpose in ((Embedder, ""), (MultilingualEmbedder, " for other languages")):
        if (embedder := kit.service(service)) and embedder.ready(wait=True):
            progress(f"Indexing {len(offer.skills):,} skills{purpose}")
            catalog.embed()
    if not kit.settings.kept_local and (ranker := kit.service(HostedRanker)):
        ranker.index([skill.summary for skill in offer.skills])
    _release_scratch_memory()


def _release_scratch_memory() -> None:
    """glibc keeps what indexing and loading the model have freed, which is a tenth of all that we add."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
