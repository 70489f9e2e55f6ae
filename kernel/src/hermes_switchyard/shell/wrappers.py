"""Programs that run another: `env`, `sudo`, `xargs`, `ssh`, `docker exec`, `uv run` and the like."""

from __future__ import annotations

import re
from itertools import takewhile

from attrs import evolve

from . import files, find, interpreters
from .arguments import Arguments, split
from .invocation import Invocation, Reading
from .state import FOLDER
from .syntax import Simple
from .table import UNLISTED, matches, program
from .words import UNKNOWN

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


def read(call: Invocation, words: list[str]) -> Reading:
    entry, own = call.program, _own_arguments(call)
    # Rules that end in `$` describe the wrapper with nothing to run.
    rules = matches([rule for rule in entry.rules if "$" not in rule.operands], own)
    reading = Reading([rule.action for rule in rules], files.outputs(call, own), wraps=True)
    for text in own.values(entry.shell):
        interpreters.add_code(reading, call, "shell", text)
    if entry.language == "shell":
        interpreters.add_code(reading, call, "shell", " ".join(words))
        return reading
    settings = [(name, value) for name, _, value in (w.partition("=") for w in takewhile(_ASSIGNMENT.match, words))]
    inner = evolve(host(call), words=words[len(settings) :] or [call.name], settings=settings)
    if call.name in ("xargs", "parallel"):
        reading.commands = [evolve(inner, words=fed) for fed in find.fed(inner.words, own, call.command.upstream)]
    else:
        reading.commands = [inner]
    return reading


def suspected(call: Invocation, *, runs_script: bool) -> list[Simple]:
    """A program that the table does not list may be a wrapper: `sail artisan …`, `ddev exec rails …`.

    So may one that runs a script, as `git submodule foreach` does. Where it would run the command is not known.
    """
    positions = call.arguments.positions[:3] if call.program is UNLISTED or runs_script else []
    for at in positions:
        entry, rest = program(call.words[at]), call.words[at + 1 :]
        if entry and rest and (entry.operands == "subcommands" or entry.language or rest[0].startswith("-")):
            flow = evolve(call.command.flow, state=call.command.state.setting(FOLDER, UNKNOWN))
            return [Simple(call.words[at:], flow=flow)]
    return []


def host(call: Invocation) -> Simple:
    """The wrapper as what it runs finds it: with its variables set and its folder entered."""
    state = call.command.state
    for folder in _own_arguments(call).values(call.program.chdir):
        state = state.setting(FOLDER, folder)
    return evolve(call.command, settings=[], flow=evolve(call.command.flow, state=state))


def _own_arguments(call: Invocation) -> Arguments:
    return split(call.words[: len(call.words) - len(wrapped(call))], call.program.valued)
