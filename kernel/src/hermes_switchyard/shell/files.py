"""The files that a program names, and what it does with each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping

from attrs import evolve

from .arguments import Arguments
from .invocation import Invocation
from .steps import FileUse, Use
from .syntax import Simple

_STREAM = re.compile(r"/dev/(?:null|zero|u?random|stdout|stderr|stdin|tty|fd/\d+)$|-$")
_PRINT_NOTHING = ([":"], ["true"], ["cat", "/dev/null"], ["echo"], ["echo", ""], ["echo", "-n"], ["echo", "-n", ""])

Operands = Callable[[Arguments], list[FileUse]]


def is_stream(path: str) -> bool:
    return bool(_STREAM.match(path))


def used(use: Use, paths: Iterable[str]) -> list[FileUse]:
    return [FileUse(use, path) for path in paths]


def _each(use: Use, start: int = 0) -> Operands:
    return lambda arguments: used(use, arguments.operands[start:])


def _searched(arguments: Arguments) -> list[FileUse]:
    return _each("read", 0 if arguments.has("-e", "-f", "--regexp") else 1)(arguments)


def _teed(arguments: Arguments) -> list[FileUse]:
    return _each("edit" if arguments.has("-a", "--append") else "overwrite")(arguments)


def _permitted(arguments: Arguments) -> list[FileUse]:
    # A mode such as `-x` looks like a flag, and then the only operand is the file.
    return used("permit", arguments.operands[1:] or arguments.operands)


def _streams(arguments: Arguments) -> list[FileUse]:
    pairs = (operand.partition("=") for operand in arguments.operands)
    return [FileUse("empty" if key == "of" else "read", path) for key, _, path in pairs if key in ("if", "of")]


def _transferred(use: Use, into: Use = "overwrite") -> Operands:
    def uses(arguments: Arguments) -> list[FileUse]:
        operands = [*arguments.operands, *arguments.values(["-t", "--target-directory"] if into != "upload" else [])]
        if len(operands) < 2:
            return used(use, operands)
        *sources, target = operands
        if sources == ["/dev/null"]:
            return [FileUse("empty", target)]
        if target == "/dev/null" and use == "move":
            return used("remove", sources)
        keeps = into == "overwrite" and arguments.has("-n", "--no-clobber")
        return [*used(use, sources), FileUse("create" if keeps else into, target, sources=tuple(sources))]

    return uses


OPERANDS: Mapping[str, Operands] = {
    "text": lambda _: [],
    "subcommands": lambda _: [],
    "script": lambda _: [],
    "read": _each("read"),
    "search": _searched,
    "create": _each("create"),
    "write": _each("edit"),
    "rewrite": _each("overwrite"),
    "tee": _teed,
    "filter": lambda arguments: used("read", arguments.operands[:1]) + _each("overwrite", 1)(arguments),
    "own": _permitted,
    "remove": _each("remove"),
    "streams": _streams,
    "copy": _transferred("read"),
    "upload": _transferred("read", "upload"),
    "move": _transferred("move"),
}


def named(call: Invocation) -> list[FileUse]:
    selected = [pattern for pattern in call.arguments.values(call.program.selects) if not pattern.startswith("!")]
    uses = OPERANDS[call.program.operands](call.arguments) + used("read", selected) + outputs(call, call.arguments)
    return _emptying(uses) if call.arguments.operands == ["/dev/null"] else uses


def outputs(call: Invocation, arguments: Arguments) -> list[FileUse]:
    return used("overwrite", arguments.values(call.program.output))


def redirected(command: Simple) -> list[FileUse]:
    silent = command.bare or command.words in _PRINT_NOTHING
    return _emptying(command.redirections) if silent else list(command.redirections)


def _emptying(uses: Iterable[FileUse]) -> list[FileUse]:
    """With nothing to write, writing over a file is a way to empty it."""
    return [evolve(file, use="empty") if file.use == "overwrite" else file for file in uses]
