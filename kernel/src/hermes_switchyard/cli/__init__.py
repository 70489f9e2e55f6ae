"""The `switchyard` command. Hermes imports this module as it starts, so everything else is imported on use."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..contract.contributions import Check


def main(words: Sequence[str] | None = None, *, prog: str = "switchyard", checks: Sequence[Check] = ()) -> int:
    """Run one command. `checks` are what an installer has to add to `status`."""
    from ..hermes import terminal
    from ..runtime.profiles import Profiles
    from .dispatch import dispatch

    terminal.enter_profile()
    profiles = Profiles()
    try:
        return dispatch(profiles, words, prog, checks)
    finally:
        profiles.close()
