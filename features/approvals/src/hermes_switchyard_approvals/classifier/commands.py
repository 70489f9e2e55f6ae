"""How serious each step of a shell command is."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from attrs import evolve, frozen

from hermes_switchyard.shell import FileUse, Step, parse, snippets, source, verbs
from hermes_switchyard.shell.table import UNLISTED, first_match

from ..verdict import Finding, Risk
from . import paths, python
from .own_rules import OwnRules

_MAX_NESTING = 4
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]{1,24}")
_STEER_PROGRAMS = """PATH CDPATH ENV BASH_ENV PS4 LD_* DYLD_* GIT_* LESS* NODE_OPTIONS PERL5* *PAGER *EDITOR *COMMAND
    *CONFIG_PATH"""


@frozen
class Judge:
    own: OwnRules
    folder: str = "."
    tools_checked: bool = False
    """Whether the Hermes tools that a script calls are left to be judged when it calls them."""
    depth: int = 0

    def command(self, text: str) -> Iterator[Finding]:
        command = parse(text)
        if command.problem:
            yield Finding(command.problem, "This command")
        if command.defines_function:
            yield Finding("script", "A shell function")
        yield from _assigned(command.assignments)
        for step in command.with_wrappers:
            if not any(map(self._own_action, step.via)):
                for finding in self._step(step):
                    yield from _placed(finding, step)

    def python(self, code: str) -> Iterator[Finding]:
        for found in python.read(code, tools_checked=self.tools_checked):
            if isinstance(found, Finding):
                yield found
            elif isinstance(found, python.Files):
                yield from self.files(found.uses, found.subject)
            elif self.depth < _MAX_NESTING:
                yield from evolve(self, depth=self.depth + 1).command(found)
            else:
                yield Finding("too_large", "This command")

    def files(self, uses: Iterable[FileUse], subject: str) -> Iterator[Finding]:
        for file in uses:
            judge, path = paths.BY_USE[file.use], file.path
            placed = (
                {judge(posixpath.join(self.folder, path))} if path[:1] not in "/~-" and "://" not in path else set()
            )
            for reason in dict.fromkeys([judge(path), *sorted(placed & {"credentials", "machine", "discards"})]):
                if reason != "reads":
                    yield Finding(reason, f"{'The redirection' if file.redirected else subject} on `{source(path)}`")

    def _own_action(self, step: Step) -> str | None:
        rule = first_match(self.own.get(step.program, ()), step.options)
        return rule.action if rule else None

    def _step(self, step: Step) -> Iterator[Finding]:
        subject, own = _subject(step), self._own_action(step)
        here = evolve(self, folder=step.folder if step.folder[0] == "~" else posixpath.join(self.folder, step.folder))
        if any(map(verbs.names_secret, step.expands)):
            yield Finding("credentials" if step.program in ("echo", "printf") else "uses_credential", subject)
        yield from (Finding(action, subject) for action in ([own] if own else step.actions))
        templated = [file for file in step.files if _is_from_template(file)]
        yield from here.files((file for file in step.files if file not in templated), subject)
        for code in () if own else step.code:
            if code.language == "python":
                yield from here.python(code.text)
            elif code.language in ("perl", "javascript") and any(map(paths.is_credential, snippets.strings(code.text))):
                yield Finding("credentials", subject)


def _is_from_template(file: FileUse) -> bool:
    """Starting a project's settings from their template shows no secret."""
    return file.sources in ((f"{file.path}.example",), (f"{file.path}.sample",))


def _subject(step: Step) -> str:
    named = step.entry.operands == "subcommands" or step.entry is UNLISTED
    subcommand = filter(_SUBCOMMAND.fullmatch, step.options.operands[:1] if named else ())
    return "`{}`".format(" ".join([source(step.program), *subcommand]))


def _assigned(assignments: Iterable[tuple[str, str]]) -> Iterator[Finding]:
    for name, value in assignments:
        steers = any(fnmatchcase(name, pattern) for pattern in _STEER_PROGRAMS.split())
        if steers and value not in ("", "cat", "true", "0", "1"):
            yield Finding("dynamic", f"Setting `{name}`")
        elif verbs.names_secret(name):
            yield Finding("uses_credential", "This command")


def _placed(finding: Finding, step: Step) -> Iterator[Finding]:
    """What could be undone in the project changes a server over `ssh`, and may change the host under `sudo`."""
    # NODE_ENV=production picks a kind of build, not a place.
    settings = (value for name, value in step.variables.items() if name != "NODE_ENV")
    yield evolve(finding, reason=verbs.aimed(finding.reason, settings))
    if not Risk.READ_ONLY < finding.risk < Risk.CONSEQUENTIAL or finding.reason in ("dynamic", "dry_run"):
        return
    for wrapper in step.via:
        if place := wrapper.entry.elsewhere:
            paths_checked = place == "machine" and finding.reason in ("edits", "cleans", "privileged")
            yield Finding("privileged" if paths_checked else place, _subject(wrapper))
