"""`switchyard uninstall`, after a pip install. The bootstrap runs the same code from its checkout."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..footprint import removal
from ..hermes import terminal
from ..runtime.profile import Profile


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    removal.add_arguments(parser)


def run(profile: Profile, args: Namespace) -> int:
    return removal.run(profile.home, args, terminal.forget_provider)
