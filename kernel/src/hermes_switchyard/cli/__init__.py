"""The `switchyard` command. Hermes imports this module as it starts, so everything else is imported on use."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..contributions import Check
    from ..profile import Profile


def main(words: Sequence[str] | None = None, *, prog: str = "switchyard", checks: Sequence[Check] = ()) -> int:
    """Run one command. `checks` are what an installer has to add to `status`."""
    from ..host import terminal
    from ..profile import Profiles
    from .dispatch import dispatch

    terminal.enter_profile()
    profiles = Profiles()
    try:
        return dispatch(profiles, words, prog, checks)
    finally:
        profiles.close()


def add_arguments(parser: ArgumentParser) -> None:
    """Take the words as they are: features add commands, and finding those would slow every Hermes start."""
    parser.prefix_chars = "\0"  # nothing is an option yet, not even --help
    parser.add_argument("switchyard_words", nargs="*")


def run(args: Namespace) -> int:
    return main(args.switchyard_words, prog="hermes switchyard")


def slash(profile: Profile, words: Sequence[str]) -> str:
    from .chat import answer

    return answer(profile, words)
