"""What a script's variables say about it. Like a `cd`, they can make a command more serious and never less."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from ..verdict import Finding
from . import paths, verbs
from .syntax import EXPANDED, OUTPUT, Command

Assignments = Sequence[tuple[str, str]]

_EXPANSION = re.compile(EXPANDED + r"\{(\w+)\}")
_STEERS_PROGRAMS = re.compile(
    r"PATH|(?:BASH_)?ENV|PS4|(?:DY)?LD_\w+|GIT_\w+|LESS\w*|NODE_OPTIONS|PERL5\w+|\w*(?:PAGER|EDITOR|COMMAND|CONFIG_PATH)"
)


def assigned(assignments: Assignments) -> Iterator[Finding]:
    for name, value in assignments:
        if _STEERS_PROGRAMS.fullmatch(name) and value not in ("", "cat", "true", "0", "1"):
            yield Finding("dynamic", f"Setting `{name}`")
        elif verbs.names_secret(name):
            yield Finding("uses_credential", "This command")


def used(command: Command) -> list[str]:
    return [name for word in (*command.words, command.stdin or "") for name in _EXPANSION.findall(word)]


def values(assignments: Assignments) -> dict[str, str]:
    literal = {name: value for name, value in assignments if value != OUTPUT}
    return literal | {name: value for name, value in assignments if paths.is_credential(value)}


def variants(command: Command, known: Mapping[str, str]) -> Iterator[Command]:
    """The command as written and, if the script sets variables that it uses, with their values put in."""
    yield command
    if not known:
        return

    def fill(word: str) -> str:
        return _EXPANSION.sub(lambda found: known.get(found[1], found[0])[:200], word)

    words = [
        part for word in command.words for part in (fill(word).split() if _EXPANSION.fullmatch(word) else [fill(word)])
    ]
    writes = list(map(fill, command.writes))
    if (words, writes) != (command.words, command.writes):
        yield evolve(command, words=words, writes=writes, stdin=None)


def aim_at_shared_system(assignments: Assignments) -> bool:
    # NODE_ENV=production picks a kind of build, not a place.
    return verbs.names_shared_system(value for name, value in assignments if name != "NODE_ENV")


def aimed(finding: Finding) -> Finding:
    """An effect that is not known is a consequence once it is pointed at production."""
    return evolve(finding, reason="infrastructure") if finding.reason in ("unknown", "script") else finding
