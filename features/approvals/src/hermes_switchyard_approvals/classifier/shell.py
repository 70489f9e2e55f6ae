"""Follows a shell script through its pipes, redirections and substitutions to all that it would do."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator

from attrs import Factory, define, evolve, frozen

from ..verdict import Finding
from . import effects, find, interpreters, paths, variables, verbs, wrappers
from .invocation import Invocation
from .syntax import EXPANDED, MAX_CHARS, MAX_DEPTH, SILENT, Command, parse, source
from .table import UNLISTED, Table, first_match

_SYSTEM_FOLDER = re.compile(r"(?:/usr(?:/local)?|/opt/homebrew)?/s?bin|")


@define
class _Budget:
    """Words left to read. Nested wrappers multiply the work, so a limit on length alone would not bound it."""

    words: int = 20_000


@frozen
class Shell:
    table: Table
    folders: tuple[str, ...] = ()
    """Where relative paths may point. A `cd` can fail, so these only ever make a path more serious."""
    tools_checked: bool = False
    """Whether the Hermes tools that a script calls are left to be judged when it calls them."""
    depth: int = 0
    budget: _Budget = Factory(_Budget)

    @property
    def deeper(self) -> Shell:
        return evolve(self, depth=self.depth + 1)

    def entering(self, folder: str) -> Shell:
        return evolve(self, folders=(*self.folders[-3:], posixpath.join(*self.folders[-1:], folder)[:200]))

    def script(self, text: str) -> Iterator[Finding]:
        if len(text) > MAX_CHARS or not self._affords(len(text) // 20):
            yield Finding("too_large", "This command")
            return
        script = parse(text)
        if not script.parsed:
            yield Finding("unparsed", "This command")
        if script.defines_function:
            yield Finding("script", "A shell function")
        yield from variables.assigned(script.assignments)
        shell, values = self.deeper, variables.values(script.assignments)
        shared = variables.aim_at_shared_system(script.assignments)
        for command in script.commands:
            for variant in variables.variants(command, values):
                yield from (variables.aimed(f) if shared else f for f in shell.command(variant))
            if command.words[:1] in (["cd"], ["pushd"]):
                shell = shell.entering(command.words[-1] if command.words[1:] else "~")

    def files(self, uses: Iterable[paths.Use], subject: str) -> Iterator[Finding]:
        for use, path in uses:
            placed = {use(posixpath.join(folder, path)) for folder in self.folders if path[:1] not in "/~-"}
            for reason in dict.fromkeys([use(path), *sorted(placed & {"credentials", "machine", "discards"})]):
                if reason != "reads":
                    yield Finding(reason, f"{subject} on `{source(path)}`")

    def command(self, command: Command) -> Iterator[Finding]:
        if command.depth > MAX_DEPTH or not self._affords(4 + len(command.words)):
            yield Finding("too_large", "This command")
            return
        uses: list[paths.Use] = [(paths.reading, path) for path in command.reads]
        uses += [(paths.writing, path) for path in command.writes]
        if command.bare or command.words in SILENT:
            # With nothing to write, a redirection is a way to empty a file.
            uses += [(paths.removing, path) for path in command.writes if paths.writing(path) != "reads"]
        yield from self.files(uses, "The redirection")
        if command.words:
            yield from self._invoked(Invocation.of(command, self.table))

    def _affords(self, words: int) -> bool:
        self.budget.words -= words
        return self.budget.words >= 0 and self.depth <= MAX_DEPTH

    def _invoked(self, call: Invocation) -> Iterator[Finding]:
        if any(map(verbs.names_secret, variables.used(call.command))):
            yield call.finding("credentials" if call.name in ("echo", "printf") else "uses_credential")
        if own := first_match(self.table.own.get(call.name, ()), call.arguments):
            yield call.finding(own.reason)
            yield from self.files(effects.path_uses(call), call.subject)
        elif EXPANDED in call.name:
            yield Finding(
                "remote_code" if interpreters.downloads(call.command.substituted) else "dynamic", "This command"
            )
        else:
            folder = posixpath.dirname(call.command.words[0])
            if call.program is not UNLISTED and not _SYSTEM_FOLDER.fullmatch(folder):
                # `./gradlew` and `.venv/bin/pytest` are what they seem; `./ls` may be anything.
                usual = folder.endswith("bin") or call.program.operands == "subcommands"
                yield call.finding("builds" if usual else "script")
            yield from self._program(call)

    def _program(self, call: Invocation) -> Iterator[Finding]:
        if effects.asks_for_help(call):
            yield call.finding("reads")
        elif wrapped := wrappers.wrapped(call):
            yield from wrappers.findings(self.deeper, call, wrapped)
        elif call.program.language == "find":
            yield from find.findings(self.deeper, call)
        elif call.program.language:
            yield from interpreters.findings(self.deeper, call)
        else:
            yield from map(call.finding, effects.reasons(call))
            if not effects.rehearses(call):
                yield from self.files(effects.path_uses(call), call.subject)
            for text in call.arguments.values(call.program.shell):
                yield from interpreters.code(self.deeper, call, "shell", text)
