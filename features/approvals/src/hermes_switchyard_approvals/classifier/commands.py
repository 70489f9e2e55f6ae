"""How serious each step of a shell command is, in the place where it would run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from attrs import Factory, evolve, frozen

from hermes_switchyard.shell import Command, FileUse, Step, addresses, parse, snippets, source, verbs
from hermes_switchyard.shell.arguments import split
from hermes_switchyard.shell.files import is_stream
from hermes_switchyard.shell.table import UNLISTED, first_match

from ..evidence import Site, daemon
from ..verdict import Finding, Risk
from . import disposable, files, git, paths, python, sameness
from .own_rules import OwnRules

_MAX_NESTING = 4
_MAX_LOOKUPS = 2500
# With these a program sets aside its own safeguards, gives up work in progress or reaches past the project.
_OVERRIDES = ("-f", "--force", "--abort", "--skip", "--rmi", "-g", "--global", "--system")
_ALTERING = {"clean", "delete", "drop", "empty", "overwrite", "prune", "purge", "remove", "reset", "unsafe"}
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]{1,24}")
_STEER_PROGRAMS = """PATH CDPATH ENV BASH_ENV PS4 LD_* DYLD_* GIT_* LESS* NODE_OPTIONS PERL5* *PAGER *EDITOR *COMMAND
    *CONFIG_PATH"""


@frozen
class Judge:
    own: OwnRules
    site: Site
    tools_checked: bool = False
    """Whether the Hermes tools that a script calls are left to be judged when it calls them."""
    earlier: files.Earlier = Factory(files.Earlier)
    depth: int = 0

    def command(self, text: str) -> Iterator[Finding]:
        command = parse(text)
        if is_too_large(command):
            yield Finding("too_large", "This command")
            return
        if command.problem:
            yield Finding(command.problem, "This command")
        if command.defines_function:
            yield Finding("script", "A shell function")
        yield from _assigned(command.assignments)
        feeders: list[Step] = []
        for step in command.with_wrappers:
            if not any(map(self._own_action, step.via)):
                for site in self.site.of(step, self.earlier.has_created):
                    yield from evolve(self, site=site)._step(step, feeders)
            feeders = [*feeders[-8:], step] if step.piped and not step.substituted else []

    def python(self, code: str) -> Iterator[Finding]:
        here = evolve(self, site=evolve(self.site, folder=None)) if python.changes_folder(code) else self
        for found in python.read(code, tools_checked=self.tools_checked):
            if isinstance(found, Finding):
                yield found
            elif isinstance(found, python.Files):
                yield from here.files(found.uses, found.subject)
            elif self.depth < _MAX_NESTING:
                yield from evolve(here, depth=self.depth + 1).command(found)
            else:
                yield Finding("too_large", "This command")

    def files(self, uses: Sequence[FileUse], subject: str, step: Step | None = None) -> Iterator[Finding]:
        recursive = step is not None and step.options.has("-R", "--recursive")
        # The text of a here-document is in the call, like that of `write_file`.
        dictated = step is not None and step.program in ("cat", "tee") and step.dictated
        for file in uses:
            reason = files.reason(file, self.site, self.earlier, recursive=recursive or "/**/" in file.path)
            if dictated and reason == "destroys" and file.use == "overwrite":
                reason = "unproven"
            elif file.use == "move" and reason == "unproven" and files.is_thrown_out(file, uses[-1], self.site):
                reason = "destroys"
            if reason != "reads":
                path = self.site.resolve(file.path)
                named = f"{'The redirection' if file.redirected else subject} on `{source(file.path)}`"
                yield Finding(reason, named, path and repr([file.use, path, recursive]))
        moves = any(file.use == "move" for file in uses) or (step is not None and step.program == "ln")
        for file in uses:
            self.earlier.note(file, self.site, moves=moves)

    def _own_action(self, step: Step) -> str | None:
        rule = first_match(self.own.get(step.program, ()), step.options)
        return rule.action if rule else None

    def _step(self, step: Step, feeders: Sequence[Step]) -> Iterator[Finding]:
        for finding in self._unplaced(step, feeders):
            for placed in self._placed(finding, step):
                yield evolve(placed, deed=self._deed(placed, step))
        self.earlier.ran_git |= step.program in ("git", "gh") and step.effect != "reads"
        if step.entry.daemon and step.options.operands[:2] == ["context", "use"]:
            self.earlier.contexts = step.options.operands[2:3]

    def _deed(self, finding: Finding, step: Step) -> str | None:
        if finding.risk is not Risk.CONSEQUENTIAL or self.depth:
            return None
        return finding.deed if finding.deed and step.is_local else sameness.of_step(step, self.site)

    def _unplaced(self, step: Step, feeders: Sequence[Step]) -> Iterator[Finding]:
        subject, own = _subject(step), self._own_action(step)
        if any(map(verbs.names_secret, step.expands)):
            yield Finding("credentials" if step.program in ("echo", "printf") else "uses_credential", subject)
        yield from (Finding(action, subject) for action in ([own] if own else self._actions(step)))
        yield from self._truncations(step, feeders)
        yield from self.files(step.files, subject, step)
        for code in () if own else step.code:
            if code.language == "python":
                yield from self.python(code.text)
            elif code.language in ("perl", "javascript") and any(map(paths.is_credential, snippets.strings(code.text))):
                yield Finding("credentials", subject)

    def _actions(self, step: Step) -> Iterator[str]:
        looked = git.actions(step, self.site, self.earlier) if step.program == "git" else None
        if looked is not None:
            yield from looked
            return
        for action in step.actions:
            is_doubtful = action in ("edits", "builds", "cleans") and (
                not _is_vouched_for(step) or _oversteps(step, self.site)
            )
            yield "unproven" if is_doubtful else action
        if _searches_for_secrets(step):
            in_settings = any(paths.normalise(path).startswith(("~/.", "/etc")) for path in step.reads)
            yield "credentials" if in_settings else "unproven"
        if step.entry.language == "powershell":
            yield "unproven"  # so that not even Jev clears it
        if _unpacks_over(step) and any(files.is_at_stake(folder, self.site) for folder in step.writes):
            yield "destroys"

    def _truncations(self, step: Step, feeders: Sequence[Step]) -> Iterator[Finding]:
        """In `sort a > a` the shell empties the file before it is read."""
        # `git show HEAD:a > a` takes for granted that the file is here.
        revised = {word.partition(":")[2] for word in step.options.operands} if step.program == "git" else set()
        read = {self.site.resolve(path) or path for reader in (*feeders, step) for path in reader.reads}
        for file in step.files:
            emptied = file.use == "overwrite" and (file.redirected or step.program == "tee")
            if emptied and (self.site.resolve(file.path) or file.path) in read:
                yield Finding("destroys", f"Writing over its own input `{source(file.path)}`")
            elif emptied and file.path in revised:
                yield Finding("unproven", _subject(step))

    def _placed(self, finding: Finding, step: Step) -> Iterator[Finding]:
        """What could be undone in the project changes a server over `ssh`, and may change the host as root."""
        # NODE_ENV=production picks a kind of build, not a place.
        settings = (value for name, value in step.variables.items() if name != "NODE_ENV")
        yield evolve(finding, reason=verbs.aimed(finding.reason, settings))
        if not Risk.READ_ONLY < finding.risk < Risk.CONSEQUENTIAL or finding.reason in ("dynamic", "dry_run"):
            return
        if step.effect == "reads":
            return
        for runner in (*step.via, step):
            if self._drives_remote_daemon(runner):
                yield Finding("infrastructure", _subject(runner))
            elif runner is not step and (place := runner.entry.elsewhere):
                only_files = place == "machine" and set(step.actions) <= {"reads", "edits", "cleans"}
                yield Finding("privileged" if only_files else place, _subject(runner))
            elif runner is not step and runner.entry.remote:
                yield Finding("unproven", _subject(runner))

    def _drives_remote_daemon(self, step: Step) -> bool:
        if not step.entry.daemon:
            return False
        own = split(step.arguments[: next(iter(step.options.positions), None)], step.entry.valued)
        named = [value for flag in step.entry.daemon if own.has(flag) for value in own.values([flag]) or [flag]]
        return daemon.is_remote(
            named or self.earlier.contexts, {**self.site.memory.variables, **step.variables}, look=self.site.is_local
        )


def is_too_large(command: Command) -> bool:
    """Each step's files are looked up under each folder that it may be in."""
    return sum((1 + len(step.files)) * (1 + len(step.state.moves)) for step in command.with_wrappers) > _MAX_LOOKUPS


def _is_vouched_for(step: Step) -> bool:
    """Whether the step's change is all in the files that it names, or is one that the table knows can be undone."""
    if step.wraps and not step.entry.remote:
        return True
    if step.entry.operands == "subcommands" and step.options.has(*_OVERRIDES):
        return False
    if step.tasks:
        return all(map(verbs.is_routine, step.tasks))
    if step.entry is UNLISTED:
        return verbs.is_routine(step.program.rpartition(".")[0] or step.program)
    return bool(step.check or first_match(step.entry.undoable, step.options))


def _oversteps(step: Step, site: Site) -> bool:
    """Whether a build, test or other routine step is told to remove something, or pointed outside the project."""
    if step.wraps or step.entry.operands not in ("text", "subcommands"):
        return False
    if any(_ALTERING.intersection(verbs.words(flag)) for flag in step.options.flags):
        return True
    if any("://" in value and not addresses.is_loopback(value) for value in step.variables.values()):
        return True
    if step.check == "test" and any(verbs.is_shared(word) for word in step.arguments if "=" in word):
        return True
    judged = {file.path for file in step.files}
    values = (word.rpartition("=")[2] for word in step.arguments)
    places = (site.resolve(value) for value in values if value.startswith(("/", "~", "..")) and value not in judged)
    return not all(
        place and (site.in_project(place) or disposable.is_temporary(place, site) or is_stream(place))
        for place in places
    )


def _searches_for_secrets(step: Step) -> bool:
    """A search of a whole tree for `API_KEY` shows the key along with its uses."""
    if step.entry.operands != "search" or step.options.has("-l", "-L", "-c", "-q", "--files-with-matches"):
        return False
    patterns = step.options.values(["-e", "--regexp"]) or step.options.operands[:1]
    return step.options.has("-r", "-R", "--recursive", "-u", "--hidden") and any(map(verbs.names_secret, patterns))


def _unpacks_over(step: Step) -> bool:
    return (
        step.options.has("-o") if step.program == "unzip" else step.program == "tar" and step.options.has("--overwrite")
    )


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
