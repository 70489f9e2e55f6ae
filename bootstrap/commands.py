"""`setup` and, until the kernel runs, `status`. Every other command is the kernel's."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tomllib
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from . import installation, installer
from .installation import CHECKOUT, SETUP

PROG = "hermes switchyard"


def run(words: Sequence[str], *, running: bool, problem: str) -> int:
    if running and list(words[:1]) != ["setup"]:
        from hermes_switchyard import Check, cli

        checks = [Check("installation", False, problem, SETUP)] if problem else []
        return cli.main(words, prog=PROG, checks=checks)
    parser = _parser(problem)
    args = parser.parse_args(words)
    if args.command == "status":
        return _status(args, problem)
    if args.command is None:
        parser.print_help()
        return 0
    try:
        return _setup(args, reinstall=bool(problem))
    except (installer.InstallError, OSError) as error:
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
    setup.add_argument("--features", metavar="A,B", help="default: those chosen before, or else all")
    setup.add_argument(
        "--with",
        dest="extras",
        action="append",
        metavar="SOURCE",
        help="also install someone else's feature from a path, wheel or URL; `none` removes them",
    )
    setup.add_argument("--yes", "-y", action="store_true", help="ask nothing; turns on no opt-in, no hosting")
    status = commands.add_parser("status", help="say whether Switchyard is ready")
    status.add_argument("--json", action="store_true")
    status.add_argument("--check", action="store_true", help="exit 1 unless ready")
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


def _setup(args: Namespace, *, reinstall: bool) -> int:
    installed = installation.current()
    offered = _offered()
    answer = args.features
    features = [name for name in offered if not installed or name in installed.features]
    key_is_piped = args.provider and not sys.stdin.isatty()
    if answer is None and not (args.yes or key_is_piped):
        answer = _ask_features(offered, features) or None
    if answer is not None:
        features = _named(answer, offered)
    extras = installed.extras if installed else []
    if args.extras:
        extras = [str(Path(s).absolute()) if Path(s).exists() else s for s in args.extras if s != "none"]
    if reinstall or args.extras or not installed or installed.features != features:
        installed = installer.install(features, extras)

    # A new process, because this one may have imported the packages that were just replaced.
    words = ["setup", "--just-installed", ",".join(features if answer else [])]
    words += ["--provider", args.provider] if args.provider else []
    words += ["--yes"] if args.yes else []
    path = [*installer.host_path(), str(installed.path)]
    return subprocess.call(
        [sys.executable, "-P", "-m", "hermes_switchyard.cli", *words],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
    )


def _offered() -> dict[str, str]:
    """Each feature in the checkout, with what it does."""
    return {
        file.parent.name: tomllib.loads(file.read_text(encoding="utf-8"))["project"]["description"]
        for file in sorted(CHECKOUT.glob("features/*/pyproject.toml"))
    }


def _ask_features(offered: dict[str, str], default: list[str]) -> str:
    for name, description in offered.items():
        print(f"  {name:14}{description.removesuffix(', for Hermes Switchyard')}")
    shown = "all" if default == list(offered) else ",".join(default)
    print(f"Which features, separated by commas? [{shown}] ", end="", flush=True)
    # Unbuffered: `input` would swallow the piped answers that are meant for the kernel's process.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as answers:
        line = answers.readline()
    if not (line and sys.stdin.isatty()):
        print()
    return line.decode(errors="replace").strip()


def _named(answer: str, offered: dict[str, str]) -> list[str]:
    names = set(answer.lower().replace("-", "_").replace(",", " ").split())
    unknown = sorted(names - {"all", *offered})
    if unknown or not names:
        raise ValueError(f"no feature is called {next(iter(unknown), '')!r}. Choose from: {', '.join(offered)}")
    return [name for name in offered if names & {name, "all"}]
