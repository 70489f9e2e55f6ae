"""A simple command looked up in the table, and what is made of it."""

from __future__ import annotations

import posixpath

from attrs import Factory, define, frozen

from .arguments import Arguments, split
from .steps import Code, FileUse
from .syntax import Simple
from .table import UNLISTED, Program, program


@frozen
class Invocation:
    command: Simple
    name: str
    program: Program
    arguments: Arguments

    @classmethod
    def of(cls, command: Simple) -> Invocation:
        name = posixpath.basename(command.words[0]) if command.words else ""
        entry = program(name) or UNLISTED
        return cls(command, name, entry, split(command.words[1:], entry.valued, flags_first=entry.operands == "script"))

    @property
    def words(self) -> list[str]:
        """The arguments, as given."""
        return self.command.words[1:]


@define
class Reading:
    """What one program does itself, and what it hands on."""

    actions: list[str] = Factory(list)
    files: list[FileUse] = Factory(list)
    code: list[Code] = Factory(list)
    commands: list[Simple] = Factory(list)
    scripts: list[str] = Factory(list)
    """Shell text that it runs."""
    wraps: bool = False
    """Running something else is all that it is for."""
