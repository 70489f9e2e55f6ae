"""`find`, `fd` and `xargs`, whose commands act on files that a search picks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from attrs import evolve

from . import files
from .arguments import Arguments, split
from .invocation import Invocation, Reading
from .state import FOLDER
from .syntax import Simple
from .words import OUTPUT, UNKNOWN

EMPTY = "(empty files)"
"""Stands for the name of what `find -empty` finds."""
_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_ACTIONS = ("-x", "-X", "--exec", "--exec-batch")
_FOLDER_PATTERN = re.compile(r"[*.]/([^*]+?)(?:/?\*)?(?<!\w\*)")
_MAX_TARGETS = 8


def read(call: Invocation) -> Reading:
    reading = Reading(["reads"])
    commands = (_fd if call.name.startswith("fd") else _find)(call, reading)
    flow = evolve(call.command.flow, decides_exit_code=False)
    if {"-execdir", "-okdir"}.intersection(call.words):  # these run beside each file that is found
        flow = evolve(flow, state=flow.state.setting(FOLDER, UNKNOWN))
    reading.commands = [Simple(words, flow=flow, substituted=call.command.substituted) for words in commands]
    return reading


def _find(call: Invocation, reading: Reading) -> list[list[str]]:
    targets, rest, previous, commands = _targets(call.words), iter(call.words), "-", []
    for word in rest:
        if word in _ACTIONS:
            commands += _filled(list(takewhile(lambda w: w not in (";", "+"), rest)), "{}", targets)
        elif word == "-delete":
            reading.files += files.used("remove", targets)
        elif word.startswith(("-fprint", "-fls")):
            reading.files += files.used("overwrite", [next(rest, ".")])
        elif word == OUTPUT and not previous.startswith("-"):
            reading.actions.append("dynamic")
        previous = word
    return commands


def _fd(call: Invocation, reading: Reading) -> list[list[str]]:
    start = next((at for at, word in enumerate(call.words) if word in _FD_ACTIONS), len(call.words))
    action = call.words[start + 1 :]
    if call.arguments.has(*_FD_ACTIONS) and not action:
        reading.actions.append("unknown")
    search = split(call.words[:start], call.program.valued)
    names = [f"*.{kind}" for kind in search.values(["-e", "--extension"])] or ["*"]
    return _appended(action, "{}", _under(search.operands[1:] or ["."], names)) if action else []


def fed(words: Sequence[str], own: Arguments, upstream: Simple | None) -> list[list[str]]:
    """What `xargs` runs, with stand-ins for the words that it reads."""
    search = upstream.words if upstream else []
    found = search[:1] == ["find"] and not {*_ACTIONS, "-printf"}.intersection(search)
    placeholder = next(filter(None, own.values(["-I", "-J", "--replace"])), "{}")
    return _appended(words, placeholder, _targets(search[1:]) if found else [UNKNOWN])


def _filled(words: Sequence[str], placeholder: str, targets: Sequence[str]) -> list[list[str]]:
    if not any(placeholder in word for word in words):
        return [list(words)]
    return [[word.replace(placeholder, target) for word in words] for target in targets]


def _appended(words: Sequence[str], placeholder: str, targets: Sequence[str]) -> list[list[str]]:
    commands = _filled(words, placeholder, targets)
    return [*commands, *([*words, target] for target in targets)] if commands == [words] else commands


def _few(targets: list[str]) -> list[str]:
    return targets if len(targets) <= _MAX_TARGETS else [*targets[:_MAX_TARGETS], UNKNOWN]


def _under(roots: list[str], names: list[str]) -> list[str]:
    return _few([posixpath.join(root, "**", name) for root in _few(roots) for name in _few(names)])


def _targets(words: Sequence[str]) -> list[str]:
    """Paths that stand for what `find` would find, such as `./**/*.pyc`."""
    words = [word for word in words if word not in ("-L", "-H", "-P", "-E")]
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words)) or ["."]
    # Each side of an `-o` finds files of its own, and one that names none may find anything.
    names, branch, negated = [], "*", False
    for previous, word in pairwise(["", *words]):
        if previous in ("-name", "-iname") and not negated:
            branch = word
        elif previous == "-path" and not negated and (folder := _FOLDER_PATTERN.fullmatch(word)):
            branch = folder[1]
        elif word == "-empty" and previous not in ("!", "-not") and branch == "*":
            branch = EMPTY
        elif word in ("-o", "-or", ","):
            names += [] if previous == "-prune" else [branch]
            branch = "*"
        elif word == "(" and previous in ("!", "-not"):
            names.append("*")
        elif word in ("-delete", *_ACTIONS):
            names.append(branch)
        negated = previous in ("!", "-not")
    return _under(roots, list(dict.fromkeys([*names, branch])))
