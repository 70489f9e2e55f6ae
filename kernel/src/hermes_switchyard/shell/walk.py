"""Follows a command through its wrappers and inner shells to every step."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from attrs import Factory, define, evolve

from . import checks, effects, files, find, interpreters, powershell, syntax, wrappers
from .flow import MAX_DEPTH, Flow
from .invocation import Invocation, Reading
from .steps import Command, Step
from .syntax import Simple
from .table import UNLISTED
from .words import EXPANDED, EXPANSION, source

MAX_CHARS = 128_000
_MAX_WORDS = 20_000
_SYSTEM_FOLDER = re.compile(r"(?:/usr(?:/local)?|/opt/homebrew)?/s?bin|")


@lru_cache(maxsize=256)
def parse(text: str) -> Command:
    """Any text gets an answer, in bounded time. Several features ask about the same command, hence the cache."""
    walk = _Walk()
    walk.script(text, None, ())
    return Command(tuple(walk.steps), walk.problem, tuple(walk.assignments), walk.defines_function)


@define
class _Walk:
    steps: list[Step] = Factory(list)
    assignments: list[tuple[str, str]] = Factory(list)
    problem: Literal["unparsed", "too_large"] | None = None
    defines_function: bool = False
    _words_left: int = _MAX_WORDS
    """Nested wrappers multiply the work, so a limit on length alone would not bound it."""

    def script(self, text: str, outer: Simple | None, via: tuple[Step, ...]) -> None:
        if not self._affords(len(text) // 20 if len(text) <= MAX_CHARS else _MAX_WORDS + 1, len(via)):
            return
        script = syntax.parse(text, outer.flow if outer else Flow())
        if script.too_large or not script.parsed:
            self.problem = "too_large" if script.too_large else self.problem or "unparsed"
        self.defines_function |= script.defines_function
        self.assignments += script.assignments
        for command in script.commands:
            for variant in _variants(_fed(command, outer) if outer else command):
                self._command(variant, via, _variables_in(command))

    def _affords(self, words: int, depth: int) -> bool:
        self._words_left -= words
        if self._words_left < 0 or depth > MAX_DEPTH:
            self.problem = "too_large"
        return self.problem != "too_large"

    def _command(self, command: Simple, via: tuple[Step, ...], expands: tuple[str, ...]) -> None:
        if not self._affords(4 + len(command.words), len(via)):
            return
        call = Invocation.of(command)
        reading = _read(call)
        step = _step(call, reading, via, expands)
        self.steps.append(step)
        self.assignments += command.settings
        for inner in reading.commands:
            self._command(inner, (*via, step), expands)
        for text in reading.scripts:
            host = wrappers.host(call)
            # A shell that reads its script from standard input has none left to pass on.
            given = text in " ".join(call.words)
            self.script(source(text), host if given else Simple(flow=host.flow), (*via, step))
        if step.wraps and self.steps[-1] is step:
            self.steps[-1] = evolve(step, wraps=False)


def _fed(command: Simple, outer: Simple) -> Simple:
    """An inner command reads what its shell is given, unless it has input of its own."""
    if command.stdin is not None or command.upstream or command.redirections or not command.words:
        return command
    given = [file for file in outer.redirections if file.use == "read"]
    substituted = command.substituted or outer.substituted
    return evolve(command, stdin=outer.stdin, upstream=outer.upstream, redirections=given, substituted=substituted)


def _variables_in(command: Simple) -> tuple[str, ...]:
    return tuple(name for word in (*command.words, command.stdin or "") for name in EXPANSION.findall(word))


def _variants(command: Simple) -> Iterator[Simple]:
    """The command with the values that the script gave its variables."""
    written, count = [*command.words, *(file.path for file in command.redirections)], len(command.words)
    for filled in command.flow.state.variants(written):
        if filled == written:
            yield command
            continue
        pairs = zip(command.words, filled[:count], strict=True)
        words = [part for old, new in pairs for part in (new.split() if old in command.unquoted else [new])]
        paths = zip(command.redirections, filled[count:], strict=True)
        yield evolve(command, words=words, redirections=[evolve(file, path=path) for file, path in paths])


def _read(call: Invocation) -> Reading:
    if not call.command.words:
        return Reading()
    if EXPANDED in call.name:
        return Reading([interpreters.origin(call.command.substituted) or "dynamic"])
    reading = _read_program(call)
    folder = posixpath.dirname(call.command.words[0])
    if call.program is not UNLISTED and not _SYSTEM_FOLDER.fullmatch(folder):
        # `./gradlew` and `.venv/bin/pytest` are what they seem; `./ls` may be anything.
        usual = folder.endswith("bin") or call.program.operands == "subcommands"
        reading.actions.insert(0, "builds" if usual else "script")
    return reading


def _read_program(call: Invocation) -> Reading:
    if effects.asks_for_help(call):
        return Reading(["reads"])
    if wrapped := wrappers.wrapped(call):
        return wrappers.read(call, wrapped)
    if call.program.language == "find":
        return find.read(call)
    if call.program.language == "powershell":
        return powershell.read(call)
    if call.program.language:
        return interpreters.read(call)
    reading = Reading(list(effects.actions(call)), [] if effects.rehearses(call) else files.named(call))
    reading.commands += wrappers.suspected(call, runs_script="script" in reading.actions)
    for text in call.arguments.values(call.program.shell):
        interpreters.add_code(reading, call, "shell", text)
    return reading


def _step(call: Invocation, reading: Reading, via: tuple[Step, ...], expands: tuple[str, ...]) -> Step:
    command, flow = call.command, call.command.flow
    tasks = () if reading.wraps else effects.tasks(call)
    return Step(
        program=call.name,
        arguments=tuple(call.words),
        options=call.arguments,
        files=tuple(file for file in (*files.redirected(command), *reading.files) if not files.is_stream(file.path)),
        check=None if reading.wraps else checks.kind(call, tasks),
        tasks=tasks,
        decides_exit_code=flow.decides_exit_code,
        piped=flow.piped,
        fed=command.is_fed,
        dictated=command.stdin is not None,
        substituted=command.depth > 0,
        background=flow.background,
        via=via,
        wraps=reading.wraps,
        actions=tuple(reading.actions),
        code=tuple(reading.code),
        expands=expands,
        state=command.state,
        entry=call.program,
    )
