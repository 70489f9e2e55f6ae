"""`hermes switchyard …` and `/switchyard …`. The command line is imported only when one is used."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from .. import hermes
from ..contract.contributions import UsageError
from . import main

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..contract.events import Conversation
    from ..runtime.profile import Profile
    from ..runtime.profiles import Profiles

_SUMMARY = "See and steer Switchyard's decisions"


def register(profiles: Profiles) -> None:
    profiles.ctx.register_cli_command("switchyard", _SUMMARY, _take_words, _run, description=_SUMMARY)
    if not hermes.never_chats():  # Hermes imports its whole prompt library to check the name
        slash = partial(_slash, profiles)
        profiles.ctx.register_command("switchyard", slash, _SUMMARY, args_hint="[wow|status|FEATURE]")


def _take_words(parser: ArgumentParser) -> None:
    """As they are: features add commands, and finding those would slow every Hermes start."""
    parser.prefix_chars = "\0"  # nothing is an option yet, not even --help
    parser.add_argument("switchyard_words", nargs="*")


def _run(args: Namespace) -> None:
    raise SystemExit(main(args.switchyard_words, prog="hermes switchyard"))  # Hermes ignores a return value


def _slash(profiles: Profiles, text: str) -> str:
    profile, words = profiles.serving(), text.split()
    try:
        for feature, answer in profile.calls.bound("slash", words=words[1:], conversation=_conversation(profile)):
            if words[:1] == [feature]:
                return answer() or ""
        from . import chat

        return chat.answer(profile, words)
    except UsageError as error:
        return str(error)


def _conversation(profile: Profile) -> Conversation | None:
    """Only the CLI says which: a gateway runs commands before it binds the session."""
    cli = hermes.interactive_cli(profile.profiles.ctx)
    return profile.conversations.get(cli.session_id) if cli else None
