"""`switchyard bill` and `/switchyard bill`."""

from __future__ import annotations

import gc
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from hermes_switchyard import Kit
from hermes_switchyard.console.output import for_chat, print_json, show

from . import figures, tables

DEFAULT_DAYS = 30


def run(kit: Kit[Any], args: Namespace) -> int:
    gc.disable()  # a year makes many small tuples and no garbage
    try:
        report = figures.collect(kit, args.days)
    finally:
        gc.enable()
    if args.html:
        from hermes_switchyard.console.page import write

        from .page import render

        write(args.html, render(report))
    if args.json:
        print_json(report)
    elif not args.html:
        show(tables.blocks(report))
    return 0


def answer(kit: Kit[Any], words: Sequence[str]) -> str:
    days = "".join(word for word in words if word != "--days").removesuffix("d") or str(DEFAULT_DAYS)
    if not (days.isdecimal() and len(days) < 10 and int(days)):
        return "Usage: /switchyard bill [DAYS]"
    return for_chat(tables.blocks(figures.collect(kit, int(days), in_chat=True), brief=True))
