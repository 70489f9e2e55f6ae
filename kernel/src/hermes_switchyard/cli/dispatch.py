"""One parser for the kernel's commands and the features', and one place where their errors become exit codes."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from .. import __version__
from ..console.output import warn
from ..contract.contributions import Check, Command, UsageError
from ..contract.receipt import ReceiptsError
from ..runtime.profile import Profile
from ..runtime.profiles import Profiles
from ..storage import StorageError

# Each module has `add_arguments(profile, parser)` and `run(profile, args)`.
_OWN = {
    "setup": ("setup", "take the recommended setup or customise it, and choose whether to use Jev"),
    "status": ("status", "check, offline, that everything is ready"),
    "try": ("trial", "show what would be decided about a message"),
    "features": ("toggles", "list features and opt-ins, or switch one on, off or to shadow"),
    "receipt": ("receipt", "show what was decided in the latest turns"),
    "stats": ("stats", "count turns, decisions, failures and outcomes"),
    "wow": ("wow", "report what was decided, how fast and at what cost"),
    "test": ("live_test", "make one billed request to Jev"),
    "ensure-toolsets": ("toolsets", "let the model use Switchyard's tools in the terminal"),
    "guide": ("guide", "a short tour"),
    "uninstall": ("uninstall", "disable the plugin, and undo what it changed in Hermes"),
}


def dispatch(profiles: Profiles, words: Sequence[str] | None, prog: str, checks: Sequence[Check]) -> int:
    words = sys.argv[1:] if words is None else list(words)
    try:
        parser = _parser(_commands(profiles.serving()), words, prog)
        args = parser.parse_args(words, Namespace(installer_checks=checks))
        if words[:1] != ["status"]:
            for check in checks:
                warn(f"{check.detail} Run: {check.fix}")
        code: int = args.run_command(args)
        sys.stdout.flush()
        return code
    except (UsageError, ReceiptsError, StorageError) as error:
        warn(f"{prog}: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `switchyard receipt | head`; Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _commands(profile: Profile) -> list[Command]:
    def call(module: str, function: str, argument: object) -> int:
        return getattr(import_module(f".{module}", __package__), function)(profile, argument)  # type: ignore[no-any-return]

    commands = {
        name: Command(name, summary, partial(call, module, "run"), partial(call, module, "add_arguments"))
        for name, (module, summary) in _OWN.items()
    }
    for _, offered in profile.calls.gather("commands"):
        for command in offered:
            if command.name.split()[0] not in _OWN:
                commands.setdefault(command.name, command)
    return list(commands.values())


def _parser(commands: Sequence[Command], words: Sequence[str], prog: str) -> ArgumentParser:
    parser = ArgumentParser(
        prog=prog,
        description="Makes the small decisions of a Hermes turn on the device, and keeps a receipt.",
        epilog="A feature's commands are here only while it is installed and not off.",
    )
    parser.add_argument("--version", action="version", version=f"hermes-switchyard {__version__}")
    parser.set_defaults(run_command=lambda _: parser.parse_args(["--help"]))
    groups: dict[str, _SubParsersAction[ArgumentParser]] = {"": parser.add_subparsers(metavar="COMMAND")}
    for command in commands:
        group, _, name = command.name.rpartition(" ")
        if group not in groups:
            members = ", ".join(c.name.split()[-1] for c in commands if c.name.startswith(f"{group} "))
            groups[group] = groups[""].add_parser(group, help=members).add_subparsers(required=True, metavar="COMMAND")
        own = groups[group].add_parser(name, help=command.help.replace("%", "%%"), description=command.help)
        own.set_defaults(run_command=command.run)
        path = command.name.split()
        if command.add_arguments and list(words[: len(path)]) == path:  # only this one pays for its imports
            command.add_arguments(own)
    return parser
