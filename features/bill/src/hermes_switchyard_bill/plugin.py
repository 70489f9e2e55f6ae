"""What was spent, on what, and what each feature saves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from hermes_switchyard import Command, Feature, Kit, Turn, hookimpl

from ._hermes import INTERNALS

feature = Feature("What was spent, on what, and what each feature saves.", internals=INTERNALS)


@hookimpl
def commands(kit: Kit[None]) -> Iterator[Command]:
    from .commands import bill_command

    yield bill_command(kit)


@hookimpl
def preview_setup(kit: Kit[None], features: Sequence[str], settings: Mapping[str, object]) -> Iterator[str]:
    from .replay import preview

    return preview.lines(kit, features, settings)


@hookimpl
def slash(kit: Kit[None], words: list[str]) -> str:
    from .report.command import answer

    return answer(kit, words)


@hookimpl
def after_turn(kit: Kit[None], turn: Turn) -> None:
    if kit.host_config.get("mcp_servers"):
        from .report.servers import Sizes

        kit.shared(Sizes).note(turn)
