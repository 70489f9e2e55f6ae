"""`switchyard bill`."""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from hermes_switchyard import Command, Kit, UsageError


def bill_command(kit: Kit[None]) -> Command:
    return Command("bill", "show what was spent, and what each feature saves", partial(_run, kit), _add_arguments)


def _add_arguments(parser: ArgumentParser) -> None:
    from .replay import command as replay

    parser.add_argument("--days", type=float, default=30, metavar="N", help="how far back to look (default 30)")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--html", metavar="FILE", type=Path, help="write one self-contained page")
    replay.add_arguments(parser.add_argument_group("replay"))


def _run(kit: Kit[None], args: Namespace) -> int:
    from .replay import command as replay
    from .report import command as report

    if not 0 < args.days < math.inf:
        raise UsageError("--days must be a number above 0")
    if args.replay is None:
        return report.run(kit, args)
    if args.html:
        raise UsageError("--html does not go with --replay")
    return replay.run(kit, args)
