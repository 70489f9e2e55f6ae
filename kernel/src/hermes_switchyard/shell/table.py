"""The table of programs in `programs/*.toml`.

A rule is a few words. Plain ones match the leading operands and flags match anywhere; `a|b` and `*` work in
both, and `--flag=value` tests a value. `...` skips any operands and `$` says that none are left. The rule with
the most flags wins, then the one with the most operands, then the more serious one.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any, Literal, get_args

from attrs import Factory, frozen

from .actions import RISKS, Risk
from .arguments import Arguments

CheckKind = Literal["test", "lint", "build"]

_VALUED = ("output", "shell", "code", "chdir", "task_flags", "selects")


@cache
def _choices(text: str) -> tuple[frozenset[str], list[tuple[str, str]]]:
    """The plain words of `a|b*`, and each pattern after the text that it starts with."""
    choices = text.split("|")
    patterns = [choice for choice in choices if set("*?[").intersection(choice)]
    return frozenset(choices), [(re.split(r"[*?[]", pattern)[0], pattern) for pattern in patterns]


@frozen
class Rule:
    operands: tuple[str, ...]
    flags: tuple[str, ...]
    action: str

    @classmethod
    def parse(cls, text: str, action: str) -> Rule:
        words = text.split()
        flags = tuple(word for word in words if word.startswith("-"))
        return cls(tuple(word for word in words if word not in flags), flags, action)

    @property
    def precedence(self) -> tuple[int, int, int]:
        return len(self.flags), len(self.operands) - self.operands.count("..."), RISKS[self.action]

    def match(self, arguments: Arguments) -> int | None:
        """How many operands the rule takes up, or `None` if it does not apply."""
        operands, at, skipping = arguments.operands, 0, False
        for word in self.operands:
            if word == "$" and at < len(operands):
                return None
            if word not in ("...", "$"):
                candidates = operands[at:] if skipping else operands[at : at + 1]
                taken = next((n for n, text in enumerate(candidates, 1) if _fits(word, text)), 0)
                if not taken:
                    return None
                at += taken
            skipping = word == "..."
        return at if all(_has_flag(flag, arguments) for flag in self.flags) else None


def _fits(choices: str, text: str) -> bool:
    # Trying the start first spares most patterns from ever being compiled.
    plain, patterns = _choices(choices)
    return text in plain or any(text.startswith(start) and fnmatchcase(text, pattern) for start, pattern in patterns)


def _has_flag(flag: str, arguments: Arguments) -> bool:
    names, equals, choices = flag.partition("=")
    if equals:
        return any(_fits(choices, value) for value in arguments.values(names.split("|")))
    return any(_fits(names, name) for name in arguments.flags)


def _rules(text: str, action: str) -> list[Rule]:
    return [Rule.parse(rule, action) for rule in re.split(r"[,\n]", text) if rule.strip()]


@frozen
class Program:
    """One entry of the table. Besides these keys it has one for each action and kind of check, holding rules."""

    rules: Sequence[Rule] = ()
    runs: Sequence[Rule] = ()
    """Where a wrapped command starts: right after the operands that the rule takes up."""
    tasks: Sequence[Rule] = ()
    """Where the names of the project's own scripts or targets start."""
    dry_run: Sequence[Rule] = ()
    undoable: Sequence[Rule] = ()
    """Where it only adds, or changes nothing but the files that its `operands` and `output` account for."""
    checks: Mapping[CheckKind, Sequence[Rule]] = Factory(dict)
    valued: Sequence[str] = ()
    """Flags that take a value. Those that another key names need not be repeated."""
    output: Sequence[str] = ()
    """Flags whose value is a file to write."""
    shell: Sequence[str] = ()
    """Flags whose value is a shell command."""
    code: Sequence[str] = ()
    """Flags whose value is code in `language`."""
    language: str = ""
    operands: str = "read"
    """What is done with the operands: a key of `files.OPERANDS`."""
    elsewhere: str = ""
    """The action for any change made by what it wraps, if that runs on another machine or as another user."""
    remote: bool = False
    """What it wraps sees the files of another machine or of a container."""
    chdir: Sequence[str] = ()
    """Flags whose value is the folder to work in."""
    task_flags: Sequence[str] = ()
    """Flags whose value names the project's own targets."""
    selects: Sequence[str] = ()
    """Flags whose value is a pattern for the files to read."""
    daemon: Sequence[str] = ()
    """Flags that choose which machine's containers it works on."""
    migrates: bool = False
    """It migrates a database, so a word such as `down` drops data."""
    requests: bool = False
    """Its operands are addresses, and what it sends to this machine alone has not left it."""
    service: bool = False
    """The client of an online service: where no rule fits, it changes something unless its verb reads."""

    @classmethod
    def parse(cls, entry: Mapping[str, Any]) -> Program:
        fields = {key: value for key, value in entry.items() if key not in RISKS and key not in get_args(CheckKind)}
        rules = [rule for key in entry if key in RISKS and key != "dry_run" for rule in _rules(entry[key], key)]
        fields["rules"] = sorted(rules, key=lambda rule: rule.precedence, reverse=True)
        fields |= {key: _rules(entry.get(key, ""), "reads") for key in ("runs", "tasks", "dry_run", "undoable")}
        fields["daemon"] = entry.get("daemon", "").split()
        fields |= {key: entry.get(key, "").split() for key in _VALUED}
        fields["checks"] = {kind: _rules(entry[kind], "builds") for kind in get_args(CheckKind) if kind in entry}
        fields["valued"] = [*entry.get("valued", "").split(), *(flag for key in _VALUED for flag in fields[key])]
        return cls(**fields)


UNLISTED = Program()


def first_match(rules: Sequence[Rule], arguments: Arguments) -> Rule | None:
    return next((rule for rule in rules if rule.match(arguments) is not None), None)


def matches(rules: Sequence[Rule], arguments: Arguments) -> list[Rule]:
    """The rule that wins. One that only casts doubt does not hide the rule behind it."""
    found = []
    for rule in rules:
        if rule.match(arguments) is not None:
            found.append(rule)
            if RISKS[rule.action] is not Risk.UNKNOWN:
                break
    return found


@cache
def entries() -> Mapping[str, Mapping[str, Any]]:
    """A section's name lists the programs that share it."""
    return {
        name: entry
        for file in (files(__package__) / "programs").iterdir()
        for names, entry in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for name in names.split()
    }


@cache
def _built_in(name: str) -> Program:
    return Program.parse(entries()[name])


def program(name: str) -> Program | None:
    """`python3.12` and `GIT.EXE` are found too."""
    name = name if name in entries() else re.sub(r"-?[\d.]*(?:\.exe)?$", "", name[:64].lower())
    return _built_in(name) if name in entries() else None
