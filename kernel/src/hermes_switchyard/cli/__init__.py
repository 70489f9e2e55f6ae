"""The `switchyard` command. Hermes imports this module as it starts, so everything else is imported on use."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..contract.contributions import Check


def main(words: Sequence[str] | None = None, *, prog: str = "switchyard", checks: Sequence[Check] = ()) -> int:
    """Run one command. `checks` are what an installer has to add to `status`."""
    from ..hermes import terminal
    from ..runtime.profiles import Profiles
    from .dispatch import dispatch

    if logging.lastResort:  # outside `hermes`, nothing has sent its log to a file
        logging.lastResort.addFilter(_is_for_the_user)
    terminal.enter_profile()
    profiles = Profiles()
    try:
        return dispatch(profiles, words, prog, checks)
    finally:
        profiles.close()


def _is_for_the_user(record: logging.LogRecord) -> bool:
    """Hermes logs a warning for each tool and provider that is not set up."""
    return record.levelno >= logging.ERROR or record.name.startswith("hermes_switchyard")
