"""What a tool call was about, which decides how long its result is likely to matter."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from typing import Any, Literal

from attrs import frozen

from hermes_switchyard.shell import Step, parse

Kind = Literal["read", "write", "patch", "view", "log", "document"]
"""A file through Hermes's file tools; a `view` of files through the shell; passing output; anything else."""

_LOGS = frozenset({"search_files", "process", "process_manage", "skills_list"})
_VIEWERS = frozenset({"cat", "bat", "head", "tail", "sed", "nl", "less"})
_FETCHERS = frozenset({"curl", "wget", "gh", "psql", "mysql", "sqlite3", "duckdb"})
_GUTTER = re.compile(r"^ *\d+[|→\t]", re.MULTILINE)
_ECHOED = re.compile(r"^(?: *\d+[|→\t]| )(.*)", re.MULTILINE)  # numbered, or a diff's context
_PATCHED_FILE = re.compile(r"^\*\*\* \w+ File: (.+)$", re.MULTILINE)
_FAILURE = re.compile(r"\bFAIL(?:ED|URE)?\b|\b[1-9]\d* (?:failed|failing|errors?)\b|^Traceback |\berror[:\[]", re.M)
_SUMMARY_CHARS = 2_000
_SHORTEST_LINE = 8  # braces and keywords are everywhere


@frozen
class Subject:
    kind: Kind = "document"
    paths: tuple[str, ...] = ()
    lines: frozenset[str] = frozenset()
    """The lines of those files that it shows."""
    replaced: frozenset[str] = frozenset()
    """The lines that it took out of them."""
    around: frozenset[str] = frozenset()
    """The lines around a patch that its result shows."""
    run: Hashable = None
    """Equal for commands that run the same thing, however they filter its output."""
    hides_failure: bool = False
    """A check failed behind a pipe, so the exit code does not say so."""


def subject_of(tool: str, args: Mapping[str, Any], body: str) -> Subject:
    """`body` is the result's text."""
    paths: tuple[str, ...] = (path,) if isinstance(path := args.get("path"), str) else ()
    match tool:
        case "read_file":
            return Subject("read", paths, _lines(_GUTTER.sub("", body)))
        case "write_file":
            return Subject("write", paths, _lines(args.get("content")))
        case "patch":
            paths += tuple(_PATCHED_FILE.findall(str(args.get("patch", ""))))
            new, old = _lines(args.get("new_string")), _lines(args.get("old_string"))
            return Subject("patch", paths, new, old, _lines("\n".join(_ECHOED.findall(body))) - new - old)
        case "terminal":
            return _of_command(str(args.get("command", "")), body)
        case "execute_code":
            return Subject("view")
    return Subject("log" if tool in _LOGS or tool.startswith("browser_") else "document", paths)


def _of_command(command: str, output: str) -> Subject:
    steps = parse(command).steps
    viewed = tuple(path for step in steps if step.program in _VIEWERS for path in step.reads)
    written = tuple(path for step in steps for path in step.writes)
    run = tuple((step.program, *step.options.operands) for step in steps if step.effect != "reads") or command
    unchecked = any(step.check and not step.decides_exit_code for step in steps)
    hides_failure = unchecked and _FAILURE.search(output[-_SUMMARY_CHARS:]) is not None
    spells_out_a_file = written and "<<" in command
    kind: Kind = "view" if viewed or spells_out_a_file or any(map(_shows_source, steps)) else "log"
    return Subject(kind, viewed + written, run=run, hides_failure=hides_failure)


def _shows_source(step: Step) -> bool:
    return step.program in _FETCHERS or (step.program == "git" and step.options.operands[:1] in (["diff"], ["show"]))


def _lines(text: object) -> frozenset[str]:
    stripped = map(str.strip, text.split("\n")) if isinstance(text, str) else ()
    return frozenset(line for line in stripped if len(line) >= _SHORTEST_LINE)
