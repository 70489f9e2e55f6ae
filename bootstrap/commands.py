"""`setup`, `uninstall` and, until the kernel runs, `status`. Every other command is the kernel's."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from . import choices, installation
from .installation import SETUP

PROG = "hermes switchyard"


def run(words: Sequence[str], *, running: bool, problem: str) -> int:
    if list(words[:1]) == ["uninstall"]:
        from . import uninstall

        return uninstall.run(words[1:], PROG)
    if running and list(words[:1]) != ["setup"]:
        from hermes_switchyard import Check, cli

        checks = [Check("installation", False, problem, SETUP)] if problem else []
        if list(words[:1]) == ["status"] and not problem and (installed := installation.current()):
            checks += [Check(name, True, f"not installed: {why}") for name, why in choices.left_out(installed).items()]
        return cli.main(words, prog=PROG, checks=checks)
    if words and words[0] not in ("setup", "status", "-h", "--help"):
        print(f"{problem} Run: {SETUP}", file=sys.stderr)
        return 2
    parser = _parser(problem)
    args = parser.parse_args(words)
    if args.command == "status":
        return _status(args, problem)
    if args.command is None:
        parser.print_help()
        return 0
    from . import package_manager, setup

    try:
        return setup.run(args, outdated=bool(problem))
    except (package_manager.InstallError, OSError) as error:
        print(f"{SETUP}: {error}", file=sys.stderr)
        return 1
    except ValueError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        return 130


def _parser(problem: str) -> ArgumentParser:
    parser = ArgumentParser(prog=PROG, description=f"{problem} The other commands come with `setup`.")
    commands = parser.add_subparsers(dest="command")
    setup = commands.add_parser("setup", help="install features and choose what may leave this machine")
    providers = ("typesafe", "openrouter", "opencode", "none")  # here too, so that a slip costs no install
    setup.add_argument("--provider", choices=providers, help="ask Jev there when unsure")
    languages = ("all", "en", "auto")
    setup.add_argument("--languages", choices=languages, help="`all` adds a model for other languages than English")
    setup.add_argument("--features", metavar="A,B", help="default: the list chosen before, or else all")
    setup.add_argument(
        "--with",
        dest="extras",
        action="append",
        metavar="SOURCE",
        help="also install someone else's feature from a path, wheel or URL; `none` removes them",
    )
    setup.add_argument("--recommended", action="store_true", help="ask nothing; take the recommended, all-local setup")
    setup.add_argument("--yes", "-y", action="store_true", help="ask nothing; turns on no opt-in, no hosting")
    status = commands.add_parser("status", help="say whether Switchyard is ready")
    status.add_argument("--json", action="store_true")
    status.add_argument("--check", action="store_true", help="exit 1 unless ready")
    commands.add_parser("uninstall", help="disable the plugin, and undo what it changed in Hermes")
    return parser


def _status(args: Namespace, problem: str) -> int:
    report = {
        "plugin": "hermes-switchyard",
        "status": "setup_required",
        "plugin_loaded": False,
        "network": False,
        "problems": [{"name": "installation", "detail": problem, "fix": SETUP}],
    }
    print(json.dumps(report, indent=2) if args.json else f"{problem} Hermes runs without it.\nRun: {SETUP}")
    return int(args.check)
