"""A finished tool call, reduced to what supervision needs."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import Any

from attrs import frozen

from hermes_switchyard import ToolCall, ToolResult
from hermes_switchyard.shell import Command, Step, parse

from . import outputs, verdicts

_MAX_DEPTH = 8
_NOTES = frozenset({"todo", "todo_list", "think"})
_FINDERS = frozenset({"find", "fd", "locate"})
_PAUSES = frozenset({"sleep", "wait", "watch"})
_MONITORS = frozenset({"tail", "ps", "pgrep", "top", "lsof", "ss", "netstat", "nc", "ping", "pg_isready", "journalctl"})


@frozen
class Attempt:
    result: ToolResult

    @property
    def call(self) -> ToolCall:
        return self.result.call

    @property
    def exit_code(self) -> object:
        return self.result.data.get("exit_code")

    @property
    def in_background(self) -> bool:
        return bool(self.call.args.get("background"))

    @cached_property
    def command(self) -> Command | None:
        return parse(str(self.call.args.get("command", ""))) if self.call.name == "terminal" else None

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return self.command.steps if self.command else ()

    @cached_property
    def output(self) -> str:
        data = self.result.data
        if not data:
            return outputs.trimmed(self.result.text)
        if "output" in data:
            texts = [str(data[key]) for key in ("output", "error") if data.get(key)]
        else:
            echoed = {value for _, value in _leaves(self.call.args)}  # results often repeat the query
            texts = [value for _, value in _leaves(data) if isinstance(value, str) and value not in echoed]
        return outputs.trimmed("\n".join(texts))

    @cached_property
    def action(self) -> int:
        return action_of(self.call)

    @cached_property
    def aim(self) -> Hashable:
        """Equal for tries at one thing, whatever flags, filters, inline code or edits they include."""
        if self.call.name == "execute_code":
            return self.call.name
        runs = [step for step in self.steps if step.check or _runs_code(step)]
        main = runs or [step for step in self.steps if not _only_filters(step)]
        return tuple((step.program, step.folder, *step.options.operands) for step in main) or self.action

    @cached_property
    def outcome(self) -> outputs.Outcome:
        figures = [
            value
            for key, value in _leaves(self.result.data)
            if isinstance(value, int | float) and not outputs.is_incidental(key)
        ]
        return outputs.Outcome(self.output, tuple(figures))

    @cached_property
    def verdicts(self) -> Mapping[Step, verdicts.Verdict]:
        """For each test, lint or build run in the command."""
        if self.in_background or self.exit_code is None:
            return {}
        return verdicts.of(self.steps, self.exit_code, self.output)

    @cached_property
    def failed(self) -> bool:
        if self.exit_code == 1 and not self.output and self.searches:  # it found nothing
            return False
        return self.result.failed or "failed" in self.verdicts.values()

    @cached_property
    def only_looks(self) -> bool:
        if self.command:
            return self.command.only_reads
        return self.call.kind == "read" or self.call.name in _NOTES or self._is_about_a_process

    @cached_property
    def changes(self) -> bool:
        """It is known to change something. A command may have done so before it failed."""
        if self.command:
            return any(map(_changes, self.steps))
        return self.call.kind == "write" and not self.failed

    @cached_property
    def runs_code(self) -> bool:
        """It runs a script or a program of which nothing is known, so only its output says what came of it."""
        if self.command:
            return bool(self.command.problem) or any(map(_runs_code, self.steps))
        return self.call.kind == "exec" and not self._is_about_a_process

    @cached_property
    def searches(self) -> bool:
        if self.command:
            sources = [step for step in self.steps if not step.fed]
            return self.only_looks and any(map(_searches, sources))
        return "search" in self.call.name

    @cached_property
    def probes(self) -> bool:
        """It asks about something that changes by itself: a service, a process, a growing log."""
        return any(map(_probes, self.steps))

    @cached_property
    def waits(self) -> bool:
        """Time is meant to pass, so the same answer twice is no sign of a loop."""
        if self.searches or self.call.kind == "write" or (self.failed and outputs.shows_lasting_fault(self.output)):
            return False
        if self._is_about_a_process or "wait" in self.call.name or any(step.program in _PAUSES for step in self.steps):
            return True
        if self.probes and not outputs.shows_trouble(self.output):  # a state, whatever the exit code
            return True
        return not self.verdicts and outputs.is_pending(self.output)

    @property
    def _is_about_a_process(self) -> bool:
        return self.call.name in ("process", "process_manage")


def action_of(call: ToolCall) -> int:
    """Equal for the same tool and arguments. Spacing does not make a command new, though it can make an edit new."""
    args = dict(call.args)
    if call.name == "terminal":
        args["command"] = " ".join(str(args.get("command", "")).split())
    return hash((call.name, json.dumps(args, sort_keys=True, default=str)))


def is_script(step: Step) -> bool:
    """The project's own file, whose exit code need not mean what a test runner's does."""
    return not step.is_listed and (step.check is not None or "." in step.program)


def _runs_code(step: Step) -> bool:
    runs_the_project = step.options.operands[:1] == ["run"] and step.actions == ("builds",) and not step.tasks
    return step.effect == "unknown" or is_script(step) or runs_the_project


def _changes(step: Step) -> bool:
    return step.effect == "changes" and (bool(step.writes) or not _runs_code(step))


def _searches(step: Step) -> bool:
    is_git_grep = step.program == "git" and step.options.operands[:1] == ["grep"]
    return step.entry.operands == "search" or step.program in _FINDERS or is_git_grep


def _only_filters(step: Step) -> bool:
    return step.fed and step.effect == "reads" and not _searches(step)


def _probes(step: Step) -> bool:
    if step.entry.requests or step.entry.service:
        return True
    if step.effect != "reads" or step.fed:
        return False
    asks_a_daemon = step.entry.operands == "subcommands" and step.program != "git"
    return asks_a_daemon or step.program in _MONITORS or not step.is_local


def _leaves(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The plain values in JSON, each with its key. Hermes's own remarks, such as `_hint`, are left out."""
    if depth > _MAX_DEPTH or key in ("_hint", "_warning"):
        return
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _leaves(item, name, depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, key, depth + 1)
    else:
        yield key, value
