"""`switchyard bill --replay`."""

from __future__ import annotations

import json
import sys
import time
from argparse import Namespace, _ActionsContainer
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hermes_switchyard import Kit, UsageError
from hermes_switchyard.console.output import print_json, show
from hermes_switchyard.storage import dig

from . import figures, files, history, plan, tables
from .recordings import Recording
from .runs import RULES, Replay

_DAY = 86_400


def add_arguments(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--replay",
        nargs="?",
        const="",
        metavar="PATH",
        help="price recorded conversations with and without each feature: the profile's own, or a file or folder",
    )
    add_choices(parser)


def add_choices(parser: _ActionsContainer) -> None:
    add = parser.add_argument
    add("--rules", choices=[*RULES, "all"], action="append", help="the kind of prompt cache; may be repeated")
    add("--features", type=lambda names: names.split(","), metavar="A,B", help="only these features")
    add("--together", action="store_true", help="do not also run each feature alone")
    add("--model", help="the model to build requests for (default: the profile's, for its own history)")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="try a setting without saving it")
    add("--charge-details", action="store_true", help="charge an extra call for hidden details too")
    add("--jobs", type=int, default=plan.Choices().jobs, metavar="N", help="use at most this many processes")


def run(kit: Kit[Any], args: Namespace) -> int:
    if args.replay:
        recordings = files.read(Path(args.replay).expanduser())
    else:
        recordings = history.read(kit.home, time.time() - args.days * _DAY)
        args.model = args.model or dig(kit.host_config, ("model", "default"))
    report(recordings, kit.home, kit.host_config, args)
    return 0


def report(recordings: Iterable[Recording], home: Path, config: Mapping[str, Any], args: Namespace) -> None:
    recordings = [recording for recording in recordings if recording.steps]
    if not recordings:
        raise UsageError("there is no conversation with a model call to replay")
    if args.jobs < 1:
        raise UsageError("--jobs must be at least 1")
    asked = args.rules or [plan.rules_for(args.model)]
    rules = [name for name in RULES if name in asked or "all" in asked]
    choices = plan.Choices(rules, args.features, not args.together, plan.models_with(args.model), args.jobs)
    replay = Replay(
        recordings, home, config, _settings(args.set), ("edits", "details") if args.charge_details else ("edits",)
    )
    found = figures.figures(recordings, plan.play(replay, choices, _Progress()))
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    if args.json:
        print_json(found)
    else:
        show(tables.blocks(found))


def _settings(pairs: Sequence[str]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"--set takes NAME=VALUE, not {pair}")
        try:
            settings[name] = json.loads(value)
        except ValueError:
            settings[name] = value
    return settings


class _Progress:
    """One line that is rewritten on a terminal, and a line for each quarter elsewhere."""

    def __init__(self) -> None:
        self._quarters = 0

    def __call__(self, done: int, total: int) -> None:
        line = f"Replaying: {done / total:.0%}"
        if sys.stderr.isatty():
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        elif 4 * done // total > self._quarters:
            self._quarters += 1
            print(line, file=sys.stderr, flush=True)
