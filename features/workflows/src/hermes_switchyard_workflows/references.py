"""Checking, before any model is paid, that templates use only names that will be there."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from . import scopes
from .paths import Paths
from .problems import Problem, unknown
from .templates import Reference, Scope, Template
from .workflow import END, ForEach, Parallel, Step, Task, Workflow

Use = tuple[Reference, int]


class References:
    def __init__(self, workflow: Workflow) -> None:
        self.problems: list[Problem] = []
        """What is sure to fail."""
        self.warnings: list[Problem] = []
        """What fails on some routes."""
        self._workflow, self._paths = workflow, Paths(workflow)
        results = {name: _result(step) for name, step in workflow.steps.items()}
        self._finished = scopes.whole(workflow.name, dict.fromkeys(workflow.inputs) or None, results, ())
        groups = [step for step in workflow.steps.values() if isinstance(step, Parallel)]
        self._group_of = {member.name: group.name for group in groups for member in group.members}
        for step in workflow.steps.values():
            if not (self._paths.reaches(step.name) or step.name in self._group_of):
                self.warnings.append(Problem(0, f"no route leads to `{step.name}`, so it never runs"))
            self._check_step(step)
        self._check(END, _uses(workflow.output.values()), self._finished)

    def _check_step(self, step: Step) -> None:
        local: dict[str, None] = {}
        if isinstance(step, ForEach):
            self._check(step.name, [(step.source.path, step.source.line)], self._finished)
            local = dict.fromkeys([step.variable, "_index", *(["_key"] if step.key_by else [])])
        for task in step.tasks:
            self._check_task(step.name, task, local)
        own = scopes.of_route(self._finished, self._finished[step.name])
        self._check(step.name, _uses(step.conditions), own, done=step.name)

    def _check_task(self, at: str, task: Task, local: Scope) -> None:
        mode = self._workflow.context_mode
        needs = [((scopes.path_of(need, self._finished), need.line), need.optional) for need in task.needs]
        self._check_names([use for use, _ in needs], self._finished)
        uses = [use for use in _uses(task.templates) if use[0][0] not in local]
        if mode != "explicit":
            self._check(at, uses, self._finished, directly=mode == "last_only")
            return
        self._check(at, [*uses, *(use for use, optional in needs if not optional)], self._finished)
        declared = scopes.of_task(self._finished, task, mode)
        for reference, line in uses:
            if _fault(reference, declared) and not _fault(reference, self._finished):
                message = f"`{'.'.join(reference)}` is not in the `input` of `{task.name}`, and the context is explicit"
                self.problems.append(Problem(line, message))

    def _check(self, at: str, uses: list[Use], scope: Scope, *, directly: bool = False, done: str = "") -> None:
        """`at` is the step that is about to run, or for its conditions has just run and is `done`."""
        self._check_names(uses, scope)
        for (name, *_), line in uses if self._paths.reaches(at) else ():
            if name == done or name not in self._workflow.steps:
                continue
            may, must = self._paths.before(at, name, directly=directly)
            reader = "the workflow's `output`" if at == END else f"`{at}`"
            order = "directly before" if directly else "before"
            if not may:
                group = self._group_of.get(name)
                hint = f"; its result is `{group}.outputs.{name}`, after that group" if group else ""
                self.problems.append(Problem(line, f"`{name}` never runs {order} {reader} reads it{hint}"))
            elif not must:
                advice = f"test `{name} is defined`, or add `| default(…)`"
                self.warnings.append(Problem(line, f"`{name}` may not run {order} {reader} reads it: {advice}"))

    def _check_names(self, uses: list[Use], scope: Scope) -> None:
        self.problems += [Problem(line, fault) for reference, line in uses if (fault := _fault(reference, scope))]


def _uses(templates: Iterable[Template]) -> list[Use]:
    return [(reference, template.line) for template in templates for reference in template.references]


def _result(step: Step) -> Scope:
    if isinstance(step, Task):
        return {"output": _output(step)}
    outputs = {member.name: _output(member) for member in step.members} if isinstance(step, Parallel) else None
    return {"outputs": outputs, "errors": None, "count": None}


def _output(task: Task) -> Scope | None:
    return None if task.fields is None else dict.fromkeys(task.fields)


def _fault(reference: Reference, scope: Scope) -> str:
    known: Any = scope
    for depth, name in enumerate(reference):
        if not isinstance(known, Mapping):
            break
        if name not in known:
            place = f"in `{'.'.join(reference[:depth])}`: " if depth else ""
            return place + unknown("name", name, known)
        known = known[name]
    return ""
