"""Load the installed kernel into Hermes, keeping only the `switchyard` command, whose `setup` installs it."""

from __future__ import annotations

import logging
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from . import choices, gate, installation
from .installation import SETUP, Installation

NOT_SET_UP = "Switchyard is not set up yet."

_log = logging.getLogger(__name__)


def register(ctx: Any) -> None:
    installed = installation.current()
    running, problem = _load_kernel(ctx, installed)
    misfits = choices.behind(installed).misfits if installed else []

    def run(args: Namespace) -> None:
        from . import commands

        raise SystemExit(commands.run(args.switchyard_words, running=running, problem=problem))

    ctx.register_cli_command("switchyard", "Set up Switchyard and see what it decided", _take_words, run)
    advice = f"{problem} Run: {SETUP}"
    if not running:
        gate.stand_in(ctx, [*installed.features, *misfits] if installed else None, advice)
        ctx.register_command("switchyard", lambda _words="": advice, "Switchyard needs setting up")
    elif misfits:
        gate.stand_in(ctx, misfits, "It could not be installed on this machine: see `hermes switchyard status`.")
    if problem and problem != NOT_SET_UP:
        _log.warning(advice)
        if sys.stderr and sys.stderr.isatty() and "switchyard" not in sys.argv:
            print(advice, file=sys.stderr)


def _load_kernel(ctx: Any, installed: Installation | None) -> tuple[bool, str]:
    if installed is None:
        return False, NOT_SET_UP
    # Outdated packages still load: most of the code is pure Python, and a gate the user turned on must stay shut.
    problem = ""
    try:
        problem = installed.outdated()
        sys.path.append(str(installed.path))  # last, so that Hermes's own packages win any overlap
        from hermes_switchyard import host

        host.register(_WithoutCommand(ctx))
    except Exception as error:
        _log.debug("The kernel did not load", exc_info=True)
        return False, problem or f"Switchyard did not load ({type(error).__name__}: {error})."
    return True, problem


class _WithoutCommand:
    """Hermes's context, but for the one registration that the bootstrap makes itself."""

    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ctx, name)

    def register_cli_command(self, *_args: object, **_kwargs: object) -> None:
        pass


def _take_words(parser: ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # nothing is an option yet, not even --help
    parser.add_argument("switchyard_words", nargs="*")
