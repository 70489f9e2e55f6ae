"""Whether a step tests, lints or builds."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from . import verbs
from .invocation import Invocation
from .table import UNLISTED, CheckKind, first_match

_NO_REAL_RUN = ("--help", "--version", "--dry-run", "--collect-only", "--co", "--no-run", "--fixtures", "--show-config")
_BY_WORD: dict[CheckKind, set[str]] = {
    "test": {"test", "tests", "runtests", "spec", "specs", "e2e", "unittest", "pytest", "verify", "ci", "coverage"},
    "lint": {"lint", "check", "typecheck", "types", "vet", "clippy", "analyze", "validate", "mypy", "tsc"},
    "build": {"build", "rebuild", "compile", "assemble", "package", "all"},
}
_NOT_A_RUN = {"install", "setup", "clean", "fix", "list", "watch", "generate", "gen", "create", "data", "update"}


def kind(call: Invocation, tasks: Sequence[str]) -> CheckKind | None:
    arguments = call.arguments
    if arguments.has(*_NO_REAL_RUN) or any(flag.startswith("--list") for flag in arguments.flags):
        return None
    if tasks:
        return _of_names(tasks)
    for check, rules in call.program.checks.items():
        if first_match(rules, arguments):
            return check
    is_script = call.program is UNLISTED and "/" in "".join(call.command.words[:1])
    return _of_names([posixpath.splitext(call.name)[0]]) if is_script else None


def _of_names(names: Sequence[str]) -> CheckKind | None:
    """A project's own scripts and targets say what they are: `test:unit`, `run_tests.sh`, `lint`."""
    named = [words for name in names if _NOT_A_RUN.isdisjoint(words := verbs.words(name))]
    ends = {word for words in named for word in (*words[:1], *words[-1:]) if word != "all" or words == ["all"]}
    return next((check for check, words in _BY_WORD.items() if words & ends), None)
