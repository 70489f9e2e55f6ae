"""`uninstall`, run from the checkout's source, since the installed packages may be broken, older or gone."""

from __future__ import annotations

import importlib
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from types import ModuleType

from .installation import CHECKOUT, HOME

_KERNEL = "hermes_switchyard_checkout"


def run(words: Sequence[str], prog: str) -> int:
    # An empty stand-in for the kernel's top module, which imports libraries that Hermes does not have.
    kernel = sys.modules[_KERNEL] = ModuleType(_KERNEL)
    kernel.__path__ = [str(CHECKOUT / "kernel" / "src" / "hermes_switchyard")]
    removal = importlib.import_module(f"{_KERNEL}.footprint.removal")
    parser = ArgumentParser(prog=f"{prog} uninstall")
    removal.add_arguments(parser)
    try:
        return int(removal.run(HOME, parser.parse_args(words), _forget_provider))
    except KeyboardInterrupt:
        return 130


def _forget_provider(name: str) -> None:
    from hermes_cli.auth import clear_provider_auth

    clear_provider_auth(name)
