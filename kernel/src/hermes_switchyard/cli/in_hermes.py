"""`hermes switchyard …` and `/switchyard …`. The command line is imported only when one is used."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from .. import hermes
from . import main

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Awaitable, Callable

    from ..runtime.profiles import Profiles

_SUMMARY = "See and steer Switchyard's decisions"


def register(profiles: Profiles, catch_up: Callable[[], object]) -> None:
    """`catch_up` gives Hermes the callbacks of a feature that has just been switched on."""
    profiles.ctx.register_cli_command("switchyard", _SUMMARY, _take_words, _run, description=_SUMMARY)
    if not hermes.never_chats():  # Hermes imports its whole prompt library to check the name
        slash = partial(_slash, profiles, catch_up)
        profiles.ctx.register_command("switchyard", slash, _SUMMARY, args_hint="[why|wow|status|FEATURE]")
        profiles.ctx.register_hook("pre_gateway_dispatch", hermes.note_sender)


def _take_words(parser: ArgumentParser) -> None:
    """As they are: features add commands, and finding those would slow every Hermes start."""
    parser.prefix_chars = "\0"  # nothing is an option yet, not even --help
    parser.add_argument("switchyard_words", nargs="*")


def _run(args: Namespace) -> None:
    raise SystemExit(main(args.switchyard_words, prog="hermes switchyard"))  # Hermes ignores a return value


def _slash(profiles: Profiles, catch_up: Callable[[], object], text: str) -> str | Awaitable[str]:
    """Hermes 0.19's gateway calls this on its event loop, which a long report must not hold up."""
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return _answer(profiles, catch_up, text)
    return asyncio.to_thread(_answer, profiles, catch_up, text)


def _answer(profiles: Profiles, catch_up: Callable[[], object], text: str) -> str:
    from . import chat

    answer = chat.answer(profiles.serving(), text.split())
    catch_up()
    return answer
