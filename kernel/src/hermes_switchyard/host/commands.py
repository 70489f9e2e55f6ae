"""`hermes switchyard …` and `/switchyard …`. The command line is imported only when one is used."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ..contributions import UsageError
from . import hermes

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from ..events import Conversation
    from ..profile import Profile, Profiles

_SUMMARY = "See and steer Switchyard's decisions"


def register(profiles: Profiles) -> None:
    profiles.ctx.register_cli_command("switchyard", _SUMMARY, _add_arguments, _run, description=_SUMMARY)
    if not hermes.never_chats():  # Hermes imports its whole prompt library to check the name
        slash = partial(_slash, profiles)
        profiles.ctx.register_command("switchyard", slash, _SUMMARY, args_hint="[wow|status|FEATURE]")


def _add_arguments(parser: ArgumentParser) -> None:
    from .. import cli

    cli.add_arguments(parser)


def _run(args: Namespace) -> None:
    from .. import cli

    raise SystemExit(cli.run(args))  # Hermes ignores a return value


def _slash(profiles: Profiles, text: str) -> str:
    profile, words = profiles.serving(), text.split()
    try:
        for feature, answer in profile.calls.bound("slash", words=words[1:], conversation=_conversation(profile)):
            if words[:1] == [feature]:
                return answer() or ""
        from .. import cli

        return cli.slash(profile, words)
    except UsageError as error:
        return str(error)


def _conversation(profile: Profile) -> Conversation | None:
    """Only the CLI says which: a gateway runs commands before it binds the session."""
    cli = hermes.interactive_cli(profile.profiles.ctx)
    return profile.conversations.get(cli.session_id) if cli else None
