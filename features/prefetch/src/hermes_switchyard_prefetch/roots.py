"""Which folder a turn's files may be read from."""

from __future__ import annotations

from pathlib import Path

from ._hermes import working_folder
from .settings import Settings
from .sources import PassedOverError

_LOCAL_PLATFORMS = frozenset({"cli", "tui", "desktop", "acp"})


def root_for(settings: Settings, platform: str) -> Path:
    """Raises `PassedOverError` if there is none."""
    if not settings.follows_project:
        if root := settings.root():
            return root
        raise PassedOverError("root_unavailable")
    folder = working_folder() if platform in _LOCAL_PLATFORMS else None
    # Hermes is often started in the home folder, which holds far more than a project.
    if folder is None or Path.home().resolve().is_relative_to(folder):
        raise PassedOverError("no_project")
    return folder
