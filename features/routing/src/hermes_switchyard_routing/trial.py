"""Which skills `switchyard try` routes among."""

from __future__ import annotations

from pathlib import Path

from hermes_switchyard import Decision, Kit, UsageError

from . import _hermes
from .catalog.files import list_skills
from .catalog.library import Library
from .settings import Settings

SAMPLES = Path(__file__).parent / "samples"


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
