"""`switchyard wow`: the share of the bill that was saved, by which feature, and what each one did."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...console.output import print_json, show
from ...runtime.profile import Profile
from ..receipt import whole_number
from .report import collect
from .tables import blocks

__all__ = ["DEFAULT_DAYS", "MAX_DAYS", "add_arguments", "blocks", "collect", "run"]

DEFAULT_DAYS = 7
MAX_DAYS = 3_650


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("--days", metavar="N", type=whole_number(MAX_DAYS), default=DEFAULT_DAYS, help="default: 7")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--html", metavar="FILE", type=Path, help="write one self-contained page")


def run(profile: Profile, args: Namespace) -> int:
    report = collect(profile, args.days)
    if args.html:
        from ...console.page import write
        from .page import render

        write(args.html, render(report))
    if args.json:
        print_json(report)
    elif not args.html:
        show(blocks(report))
    return 0
