"""Adds `switchyard run` and `switchyard validate`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hermes_switchyard import Command, Feature, Kit, hookimpl

from ._hermes import INTERNALS

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

feature = Feature(
    summary="Runs YAML workflows on Hermes, with Switchyard deciding inside each step", internals=INTERNALS
)


@hookimpl
def commands(kit: Kit[None]) -> list[Command]:
    return [
        Command("run", "Run a workflow file and print its result as JSON", partial(_run, kit), _run_arguments),
        Command("validate", "Check a workflow file without running it", partial(_validate, kit), _file_argument),
    ]


def _file_argument(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the workflow, in YAML")


def _run_arguments(parser: ArgumentParser) -> None:
    _file_argument(parser)
    parser.add_argument(
        "-i", "--input", action="append", default=[], metavar="NAME=VALUE", help="an input; repeat for each one"
    )


def _run(kit: Kit[None], args: Namespace) -> int:
    from .commands import run

    return run(kit, args.file, args.input)


def _validate(kit: Kit[None], args: Namespace) -> int:
    from .commands import validate

    return validate(kit, args.file)
