"""A simple command, looked up in the table."""

from __future__ import annotations

import posixpath
import re

from attrs import frozen

from ..verdict import Finding
from .arguments import Arguments, split
from .syntax import Command, source
from .table import UNLISTED, Program, Table

_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]{1,24}")


@frozen
class Invocation:
    command: Command
    name: str
    program: Program
    arguments: Arguments

    @classmethod
    def of(cls, command: Command, table: Table) -> Invocation:
        name = posixpath.basename(command.words[0])
        program = table.program(name) or UNLISTED
        arguments = split(command.words[1:], program.valued, flags_first=program.operands == "script")
        return cls(command, name, program, arguments)

    @property
    def words(self) -> list[str]:
        """The arguments, as given."""
        return self.command.words[1:]

    @property
    def subject(self) -> str:
        named = self.program.operands == "subcommands" or self.program is UNLISTED
        subcommand = filter(_SUBCOMMAND.fullmatch, self.arguments.operands[:1] if named else ())
        return "`{}`".format(" ".join([source(self.name), *subcommand]))

    def finding(self, reason: str) -> Finding:
        return Finding(reason, self.subject)
