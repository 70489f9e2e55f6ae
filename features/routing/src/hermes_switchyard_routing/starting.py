"""Getting ready to route, in Hermes or for `switchyard try`."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from pathlib import Path

from hermes_switchyard import Decision, Embedder, HostedRanker, Kit, UsageError

from . import _hermes, routing  # noqa: F401 (so that the first turn need not import it)
from .catalog.files import list_skills
from .catalog.library import Library
from .ranking.request import read
from .settings import Settings
from .shelf import Shelves

SAMPLES = Path(__file__).parent / "samples"


def get_ready(kit: Kit[Settings], progress: Callable[[str], object] = str) -> None:
    """Words first, so that a turn that comes early can use them."""
    library = kit.shared(Library)
    library.refresh()
    shelf = kit.shared(Shelves).shelf(None)
    if shelf is None or not shelf.skills:
        return
    shelf.rank(read("load the weights and word lists"))
    _hermes.renderer()
    if (embedder := kit.service(Embedder)) and embedder.ready(wait=True):
        progress(f"Indexing {len(shelf.skills):,} skills")
        library.embed()
    if not kit.settings.kept_local and (ranker := kit.service(HostedRanker)):
        ranker.index([skill.summary for skill in shelf.skills])
    _release_scratch_memory()


def _release_scratch_memory() -> None:
    """glibc keeps what indexing and loading the model have freed, which is a tenth of all that we add."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def begin_trial(kit: Kit[Settings], folder: str | None) -> Decision[None] | None:
    library = kit.shared(Library)
    library.on_trial = True
    if folder is not None:
        library.trial_root = str(Path(folder).expanduser().resolve())
        if not list_skills([library.trial_root]).files:
            raise UsageError(f"--skills: there is no SKILL.md under {folder}")
    elif not _installed(kit):
        library.trial_root = str(SAMPLES)
        return Decision("using_samples", "no_skills_installed", detail={"skills": len(list(SAMPLES.iterdir()))})
    return None


def describe(kit: Kit[Settings]) -> str:
    if not kit.settings.routes:
        return "automatic routing is off"
    return f"{count:,} to route among" if (count := _installed(kit)) else "none installed, so nothing to route to"


def _installed(kit: Kit[Settings]) -> int:
    return len(list_skills(_hermes.skill_roots(kit.home)).files)
