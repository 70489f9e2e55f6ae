"""Runs a workflow's steps along their routes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from attrs import frozen

from . import bindings, scopes
from .agent_runs import Agents, Progress, RunError, Session
from .groups import Branch, Branches
from .templates import RenderError, Scope
from .workflow import END, Agent, Group, Parallel, Runtime, Setter, Step, Task, Workflow

_FEWEST_STEPS_ALLOWED = 10


@frozen
class Failure:
    code: str
    reason: str
    step: str | None
    model: str | None


class Run:
    def __init__(
        self,
        workflow: Workflow,
        inputs: Mapping[str, Any],
        open_session: Callable[[Runtime], Session],
        progress: Progress,
    ) -> None:
        self._workflow, self._inputs = workflow, inputs
        self._agents = Agents(open_session, progress, workflow.timeout_seconds)
        self._results: dict[str, Mapping[str, Any]] = {}
        self._history: list[str] = []
        self._iterations = 0
        self._step: Step | None = None

    @property
    def outputs(self) -> dict[str, Any]:
        """Each finished step's latest output, and a group's finished branches. They survive a failure."""
        return {name: result.get("output", result) for name, result in self._results.items()}

    def finish(self) -> Mapping[str, Any] | Failure:
        model = None
        try:
            return self._follow_routes()
        except RunError as error:
            code, reason, model = error.code, str(error), error.model
        except RenderError as error:
            code, reason = "template_failed", str(error)
        except KeyboardInterrupt:
            code, reason = "interrupted", "interrupted"
        if isinstance(self._step, Agent):
            model = model or self._agents.model or self._step.runtime.model
        return Failure(code, reason, self._step.name if self._step else None, model)

    def _follow_routes(self) -> Mapping[str, Any]:
        name = self._workflow.entry_point
        while name != END:
            step = self._step = self._workflow.steps[name]
            self._agents.model = None
            self._check_limit(step)
            if isinstance(step, Group):
                self._run_group(step)
            else:
                self._results[name] = {"output": self._run_task(step.tasks[0], self._scope())}
                self._iterations += 1
            self._history.append(name)
            name = _next(step, scopes.of_route(self._scope(), self._results[name]))
        self._step, scope = None, self._scope()
        return {key: template.value(scope) for key, template in self._workflow.output.items()} or self.outputs

    def _check_limit(self, step: Step) -> None:
        """A limit in the file counts every branch. The default only stops endless loops, so a group is one step."""
        limit = self._workflow.max_iterations
        wanted = self._iterations + (len(step.members) if isinstance(step, Parallel) else 1)
        if limit is None:
            limit, wanted = max(_FEWEST_STEPS_ALLOWED, len(self._workflow.steps)), len(self._history) + 1
        if wanted > limit:
            raise RunError("iteration_limit", f"not started: `limits.max_iterations` is {limit}")

    def _scope(self) -> Scope:
        return scopes.whole(self._workflow.name, self._inputs, self._results, self._history)

    def _run_group(self, group: Group) -> None:
        scope = self._scope()
        branches = Branches.of(group, scope)

        def run_branch(branch: Branch) -> Any:
            try:
                return self._run_task(branch.task, scope, branch)
            except RenderError as error:
                raise RunError("template_failed", str(error)) from None

        try:
            branches.run(run_branch, self._agents.stop)
        finally:
            self._results[group.name] = branches.result()
        self._iterations += len(branches.all)

    def _run_task(self, task: Task, scope: Scope, branch: Branch | None = None) -> Any:
        mode = self._workflow.context_mode
        for need in task.needs if mode == "explicit" else ():
            if not need.optional and scopes.at(scope, scopes.path_of(need, scope)) is scopes.MISSING:
                raise RunError(
                    "input_missing", f"`{'.'.join(need.path)}` is not there; end it with `?` if it may not be"
                )
        seen = {**scopes.of_task(scope, task, mode), **(branch.variables if branch else {})}
        if isinstance(task, Setter):
            return bindings.bind(task, seen)
        assert isinstance(task, Agent)
        return self._agents.run(task, seen, branch.label if branch else "")


def _next(step: Step, scope: Scope) -> str:
    for route in step.routes:
        if route.when is None or route.when.holds(scope):
            return route.to
    raise RunError("no_route", "no route matches; end `routes` with one that has no `when`")
