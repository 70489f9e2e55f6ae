"""How much of a project a check ran, so that a pass clears only the failures that it covers."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from attrs import frozen

from hermes_switchyard.shell import Step, source

from .attempts import is_script

_VERBS = frozenset({"run", "test", "t", "nextest", "discover", "check", "lint", "vet", "clippy", "build"})
_EVERYTHING = frozenset({".", "test", "tests", "spec", "src"})
_SELECTS_BY_NAME = frozenset({"-k", "-m", "-t", "-g", "-run", "-Dtest", "--grep", "--filter", "--testNamePattern"})
_SELECTS_BY_VALUE = _SELECTS_BY_NAME | {"-e", "-pl", "--tests", "--test", "--package", "--deselect", "--ignore"}
_SELECTS = frozenset({"--lf", "--last-failed", "--lib", "--doc", "--onlyChanged", "--changed", "-short", "-DskipTests"})
_WHOLE_TASKS = frozenset({"ci", "all", "verify"})
_NODE = frozenset({"npm", "pnpm", "yarn", "bun", "node", "jest", "vitest", "mocha"})
_PYTHON = frozenset({"pytest", "py.test", "unittest", "coverage"})
_ANY_LANGUAGE = frozenset({"make", "gmake", "just", "task", "mise", "tox", "nox"})


@frozen
class Scope:
    kind: str
    runner: str
    """Empty for one that may run any other, as `make` may."""
    folder: str
    tasks: frozenset[str]
    targets: frozenset[str]
    """Files, folders or names. None means all."""
    filters: frozenset[str]

    @classmethod
    def of(cls, check: Step) -> Scope:
        kind = check.check or ""
        targets = set(_targets(check))
        if _is_test_file(check):
            targets.add(check.program)
        tasks = frozenset(check.tasks) - {kind}
        filters = frozenset(_filters(check) if kind == "test" else ())
        return cls(kind, _runner(check), check.folder, tasks, frozenset(targets), filters)

    def covers(self, other: Scope) -> bool:
        same_runner = self.runner == other.runner or not (self.runner and other.runner)
        if self.kind != other.kind or not same_runner or not _same_project(self.folder, other.folder):
            return False
        runs_every_task = any(task.rpartition(":")[2] in _WHOLE_TASKS for task in self.tasks)
        if not (runs_every_task or self.tasks == other.tasks) or not self.filters <= other.filters:
            return False
        if not self.targets:
            return True
        return bool(other.targets) and all(self._includes(target) for target in other.targets)

    def _includes(self, target: str) -> bool:
        return any(target == own or target.startswith((f"{own}/", f"{own}::", f"{own}.")) for own in self.targets)


def _is_test_file(check: Step) -> bool:
    return is_script(check) and check.program.endswith(".py") and "test" in check.program[:-3].split("_")


def _runner(check: Step) -> str:
    if check.program in _PYTHON or _is_test_file(check):
        return "python"
    if check.program in _ANY_LANGUAGE or is_script(check):
        return ""
    return "node" if check.program in _NODE else check.program


def _targets(check: Step) -> Iterator[str]:
    for position in check.options.positions:
        word = source(check.arguments[position])
        flag = check.arguments[position - 1] if position else ""
        may_be_a_value = flag.startswith("-") and flag != "--" and "=" not in flag
        is_path = "/" in word or "." in word
        if word in _VERBS or word in check.tasks or flag in _SELECTS_BY_VALUE or (may_be_a_value and not is_path):
            continue
        target = posixpath.normpath(word.removesuffix("..."))  # Go's spelling of "and all below"
        if target not in _EVERYTHING:
            yield target


def _filters(check: Step) -> Iterator[str]:
    words = [*check.arguments, ""]
    for position, word in enumerate(check.arguments):
        flag, equals, value = word.partition("=")
        if flag in _SELECTS:
            yield flag
        elif flag in _SELECTS_BY_VALUE or (flag == "-p" and check.program == "cargo"):
            yield f"{flag} {value if equals else words[position + 1]}"


def _same_project(folder: str, other: str) -> bool:
    """The terminal remembers an earlier `cd`, so only two folders that are both named can be told apart."""
    if "." in (folder, other):
        return True
    return f"/{folder}/" in f"/{other}/" or f"/{other}".endswith(f"/{folder}") or folder.endswith(f"/{other}")
