"""Programs that run another: `env`, `sudo`, `xargs`, `ssh`, `docker exec`, `uv run` and the like."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from attrs import evolve

from ..verdict import Finding
from . import effects, find, interpreters, paths, variables
from .arguments import Arguments, split
from .invocation import Invocation
from .syntax import SILENT
from .table import matches

if TYPE_CHECKING:
    from .shell import Shell

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def wrapped(call: Invocation) -> list[str]:
    """The words of the command that this one runs; none if it is not acting as a wrapper."""
    words, arguments = call.words, call.arguments
    if call.name == "command" and words[:1] in (["-v"], ["-V"]):
        return []
    if call.program.language == "python" and not (arguments.has("-m") and not arguments.has("-c")):
        return []
    for rule in call.program.runs:
        taken = rule.match(arguments)
        if taken is not None and taken < len(arguments.operands):
            return words[arguments.positions[taken] :]
    return []


def findings(shell: Shell, call: Invocation, words: list[str]) -> Iterator[Finding]:
    program = call.program
    own = split(call.words[: -len(words)], program.valued)
    # Rules that end in `$` describe the wrapper with nothing to run.
    yield from (call.finding(rule.reason) for rule in matches([r for r in program.rules if "$" not in r.operands], own))
    yield from shell.files([(paths.writing, path) for path in own.values(program.output)], call.subject)
    for text in own.values(program.shell):
        yield from interpreters.code(shell, call, "shell", text)
    settings = [(name, value) for name, _, value in (w.partition("=") for w in takewhile(_ASSIGNMENT.match, words))]
    if program.language == "shell":
        settings = []
    yield from variables.assigned(settings)
    inner = _inner(shell, call, own, words[len(settings) :] or [call.name])
    yield from map(variables.aimed, inner) if variables.aim_at_shared_system(settings) else inner


def _inner(shell: Shell, call: Invocation, own: Arguments, words: list[str]) -> Iterator[Finding]:
    outer = call.command
    if call.program.language == "shell":
        yield from interpreters.code(shell, call, "shell", " ".join(words))
        # The text alone does not show what the command is fed.
        if not (outer.stdin or outer.upstream or outer.reads or outer.substituted or words in SILENT):
            return
        words = words if words[1:] else words[0].split() or words
    commands = [evolve(outer, words=words, writes=outer.writes if words in SILENT else [])]
    if call.name in ("xargs", "parallel"):
        commands = [evolve(commands[0], words=fed) for fed in find.fed(words, own, call.command.upstream)]
    for command in commands:
        yield from effects.elsewhere(call, shell.command(command))
