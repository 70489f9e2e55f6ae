"""`find`, `fd` and `xargs`, whose commands act on files that a search picks."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from ..verdict import Finding
from . import paths
from .arguments import Arguments
from .invocation import Invocation
from .syntax import EXPANDED, OUTPUT, Command

if TYPE_CHECKING:
    from .shell import Shell

_ANY_FILE = EXPANDED + "{_}"
_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_ACTIONS = ("-x", "-X", "--exec", "--exec-batch")
_MAX_TARGETS = 8


def findings(shell: Shell, call: Invocation) -> Iterator[Finding]:
    yield call.finding("reads")
    yield from (_fd if call.name.startswith("fd") else _find)(shell, call)


def _find(shell: Shell, call: Invocation) -> Iterator[Finding]:
    targets, rest, previous = _targets(call.words), iter(call.words), "-"
    for word in rest:
        if word in _ACTIONS:
            for words in _filled(list(takewhile(lambda w: w not in (";", "+"), rest)), "{}", targets):
                yield from shell.command(Command(words, substituted=call.command.substituted))
        elif word == "-delete":
            yield from shell.files([(paths.removing, target) for target in targets], "`find -delete`")
        elif word.startswith(("-fprint", "-fls")):
            yield from shell.files([(paths.writing, next(rest, "."))], call.subject)
        elif word == OUTPUT and not previous.startswith("-"):
            yield call.finding("dynamic")
        previous = word


def _fd(shell: Shell, call: Invocation) -> Iterator[Finding]:
    action = call.words[next((at + 1 for at, word in enumerate(call.words) if word in _FD_ACTIONS), len(call.words)) :]
    if call.arguments.has(*_FD_ACTIONS) and not action:
        yield call.finding("unknown")
    kinds = call.arguments.values(["-e", "--extension"])
    for words in _appended(action, "{}", _few([f"./*.{kind}" for kind in kinds] or ["./*"])) if action else ():
        yield from shell.command(Command(words, substituted=call.command.substituted))


def fed(words: Sequence[str], own: Arguments, upstream: Command | None) -> list[list[str]]:
    """What `xargs` runs, with stand-ins for the words that it reads."""
    search = upstream.words if upstream else []
    found = search[:1] == ["find"] and not {*_ACTIONS, "-printf"}.intersection(search)
    placeholder = next(filter(None, own.values(["-I", "-J", "--replace"])), "{}")
    return _appended(words, placeholder, _targets(search[1:]) if found else [_ANY_FILE])


def _filled(words: Sequence[str], placeholder: str, targets: Sequence[str]) -> list[list[str]]:
    if not any(placeholder in word for word in words):
        return [list(words)]
    return [[word.replace(placeholder, target) for word in words] for target in targets]


def _appended(words: Sequence[str], placeholder: str, targets: Sequence[str]) -> list[list[str]]:
    commands = _filled(words, placeholder, targets)
    return [*commands, *([*words, target] for target in targets)] if commands == [words] else commands


def _few(targets: list[str]) -> list[str]:
    return targets if len(targets) <= _MAX_TARGETS else [*targets[:_MAX_TARGETS], "./*"]


def _targets(words: Sequence[str]) -> list[str]:
    """Paths that stand for what `find` would find, such as `./*.pyc`."""
    words = [word for word in words if word not in ("-L", "-H", "-P", "-E")]
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words)) or ["."]
    # Each side of an `-o` finds files of its own, and one that names none may find anything.
    names, branch, negated = [], "*", False
    for previous, word in pairwise(["", *words]):
        if previous in ("-name", "-iname", "-path") and not negated:
            branch = word
        elif word == "-empty" and previous not in ("!", "-not") and branch == "*":
            branch = paths.EMPTY
        elif word in ("-o", "-or", ","):
            names += [] if previous == "-prune" else [branch]
            branch = "*"
        elif word == "(" and previous in ("!", "-not"):
            names.append("*")
        elif word in ("-delete", *_ACTIONS):
            names.append(branch)
        negated = previous in ("!", "-not")
    return _few(
        [posixpath.join(root, name) for root in _few(roots) for name in _few(list(dict.fromkeys([*names, branch])))]
    )
