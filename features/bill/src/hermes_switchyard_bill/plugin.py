"""What was spent, on what, and what each feature saves."""

from __future__ import annotations

from collections.abc import Iterator

from hermes_switchyard import Command, Feature, Kit, hookimpl

from ._hermes import INTERNALS

feature = Feature("What was spent, on what, and what each feature saves.", internals=INTERNALS)


@hookimpl
def commands(kit: Kit[None]) -> Iterator[Command]:
    from .commands import bill_command

    yield bill_command(kit)
