"""From a file to a `Workflow`, or to every problem that can be found without running it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

from . import file_format
from .document import Document, KeyPath, read
from .problems import Problem, WorkflowError, refuse, unknown
from .references import References
from .templates import Template
from .typed_output import OutputSchema
from .workflow import END, Agent, ForEach, Input, Need, Parallel, Route, Runtime, Setter, Step, Task, Workflow

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_RUNTIME = ("workflow", "runtime")
_PROVIDER = (*_RUNTIME, "provider")
_RESERVED = ("workflow", "context", "output")
_CONCURRENT_ITEMS = 10


def load(path: Path, variable: Callable[[str], str | None], toolsets: Callable[[], list[str]]) -> Workflow:
    """`variable` resolves `${NAME}`; `toolsets` lists Hermes's, and is called only if the file names some."""
    document = read(path)
    refuse(file_format.problems(document))
    reader = _Reader(document, variable)
    refuse([*reader.naming_problems(), *reader.group_problems(), *reader.toolset_problems(toolsets)])
    workflow = reader.workflow(default_name=path.stem)
    refuse(References(workflow).problems)
    return workflow


@frozen
class _Reader:
    """Reads a document whose keys and types are known to be right."""

    _document: Document
    _variable: Callable[[str], str | None]

    def naming_problems(self) -> Iterator[Problem]:
        places = self._places()
        if not places:
            yield self._problem("there is no step: add one under `agents`")
        names: dict[str, None] = {}
        for at in places:
            if (name := self._get(*at, "name")) in (*_RESERVED, END) or name in names:
                yield self._problem(f"the name `{name}` is already taken", *at, "name")
            names[name] = None
        if (entry_point := self._get("workflow", "entry_point")) not in (None, *names):
            yield self._problem(unknown("agent", entry_point, names), "workflow", "entry_point")
        for at in places:
            for index, route in enumerate(self._get(*at, "routes") or ()):
                if route["to"] != END and route["to"] not in names:
                    yield self._problem(unknown("agent", route["to"], [*names, END]), *at, "routes", index, "to")

    def group_problems(self) -> Iterator[Problem]:
        agents = {self._get(*at, "name"): at for at in self._places("agents")}
        for at in self._places("parallel"):
            for index, name in enumerate(self._get(*at, "agents")):
                if name not in agents:
                    yield self._problem(unknown("agent", name, agents), *at, "agents", index)
                elif self._get(*agents[name], "routes"):
                    message = f"`{name}` runs in a parallel group, so it cannot have routes; give them to the group"
                    yield self._problem(message, *agents[name], "routes")
        for at in self._places("for_each"):
            if (variable := self._get(*at, "as")) in (*_RESERVED, "_index", "_key"):
                yield self._problem(f"the name `{variable}` is already taken", *at, "as")

    def toolset_problems(self, toolsets: Callable[[], list[str]]) -> Iterator[Problem]:
        if named := self._get(*_PROVIDER, "hermes_toolsets"):
            known = toolsets()
            for index, name in enumerate(named):
                if name not in known:
                    yield self._problem(unknown("toolset", name, known), *_PROVIDER, "hermes_toolsets", index)

    def workflow(self, default_name: str) -> Workflow:
        tasks = {task.name: task for task in map(self._task, self._places("agents"))}
        groups = [
            *(self._parallel(at, tasks) for at in self._places("parallel")),
            *map(self._for_each, self._places("for_each")),
        ]
        steps: dict[str, Step] = {**tasks, **{group.name: group for group in groups}}
        header = self._get("workflow")
        limits = header.get("limits", {})
        return Workflow(
            name=header.get("name", default_name),
            steps=steps,
            entry_point=header.get("entry_point", next(iter(steps))),
            inputs={
                name: Input(spec.get("type", "string"), spec.get("required", True), spec.get("default"))
                for name, spec in header.get("input", {}).items()
            },
            output={name: self._template("output", name) for name in self._get("output") or ()},
            context_mode=self._get("workflow", "context", "mode") or "accumulate",
            max_iterations=limits.get("max_iterations"),
            timeout_seconds=limits.get("timeout_seconds"),
        )

    def _places(self, *sections: str) -> list[KeyPath]:
        sections = sections or ("agents", "parallel", "for_each")
        return [(section, number) for section in sections for number in range(len(self._get(section) or ()))]

    def _step(self, at: KeyPath) -> dict[str, Any]:
        """What every kind of step has."""
        routes = [
            Route(route["to"], self._condition(*at, "routes", index, "when") if "when" in route else None)
            for index, route in enumerate(self._get(*at, "routes") or ())
        ]
        return {"name": self._get(*at, "name") or self._get(*at[:-1], "name"), "routes": routes or [Route(END)]}

    def _task(self, at: KeyPath) -> Task:
        task = self._get(*at)
        common = self._step(at)
        common["needs"] = [self._need(*at, "input", index) for index in range(len(task.get("input", ())))]
        if "values" in task:
            return Setter(value={name: self._template(*at, "values", name) for name in task["values"]}, **common)
        if "value" in task:
            return Setter(value=self._template(*at, "value"), output_type=task.get("output_type", "auto"), **common)
        return Agent(
            prompt=self._template(*at, "prompt"),
            system_prompt=self._template(*at, "system_prompt") if "system_prompt" in task else None,
            output=OutputSchema(task["output"]) if task.get("output") else None,
            runtime=self._runtime(at),
            **common,
        )

    def _parallel(self, at: KeyPath, tasks: Mapping[str, Task]) -> Parallel:
        return Parallel(
            members=[tasks[name] for name in self._get(*at, "agents")],
            failure_mode=self._get(*at, "failure_mode") or "fail_fast",
            max_concurrent=file_format.MAX_CONCURRENT,
            **self._step(at),
        )

    def _for_each(self, at: KeyPath) -> ForEach:
        group = self._get(*at)
        return ForEach(
            source=self._need(*at, "source"),
            variable=group["as"],
            key_by=tuple(group["key_by"].split(".")) if "key_by" in group else None,
            task=self._task((*at, "agent")),
            failure_mode=group.get("failure_mode", "fail_fast"),
            max_concurrent=int(group.get("max_concurrent", _CONCURRENT_ITEMS)),
            **self._step(at),
        )

    def _need(self, *path: str | int) -> Need:
        name = self._get(*path).strip()
        return Need(tuple(name.removesuffix("?").split(".")), self._document.line(*path), name.endswith("?"))

    def _runtime(self, at: KeyPath) -> Runtime:
        agent = self._get(*at)
        merged = {**(self._get(*_RUNTIME) or {}), **agent}
        base_url = self._expand(*_PROVIDER, "base_url")
        if base_url and not re.match(r"https?://[^\s/]", base_url):
            message = "`base_url` must start with http:// or https://"
            raise WorkflowError(self._problem(message, *_PROVIDER, "base_url"))
        return Runtime(
            model=self._expand(*at, "model") or self._expand(*_RUNTIME, "default_model"),
            base_url=base_url,
            api_key=self._expand(*_PROVIDER, "api_key"),
            toolsets=[] if agent.get("tools") == [] else self._get(*_PROVIDER, "hermes_toolsets"),
            effort=agent.get("reasoning", {}).get("effort", merged.get("default_reasoning_effort")),
            max_iterations=int(merged.get("max_agent_iterations", 0)) or None,
            max_tokens=merged.get("max_tokens"),
            temperature=merged.get("temperature"),
            max_seconds=merged.get("max_session_seconds"),
        )

    def _template(self, *path: str | int) -> Template:
        return Template(str(self._get(*path)), self._document.line(*path))

    def _condition(self, *path: str | int) -> Template:
        """`score > 7` means `{{ score > 7 }}`."""
        source = str(self._get(*path))
        bare = "{{" not in source and "{%" not in source
        condition = Template(f"{{{{ {source} }}}}" if bare else source.strip(), self._document.line(*path))
        if condition.mixed:  # `{{ score }} > 7` is text, and would always hold
            raise WorkflowError(self._problem("put the whole condition inside one `{{ }}`", *path))
        return condition

    def _expand(self, *path: str | int) -> str | None:
        def substitute(match: re.Match[str]) -> str:
            name, default = match.groups()
            value = self._variable(name) or default
            if value is None:
                raise WorkflowError(self._problem(f"the environment variable `{name}` is not set", *path))
            return value

        return _VARIABLE.sub(substitute, self._get(*path) or "").strip() or None

    def _get(self, *path: str | int) -> Any:
        """`None` for anything absent, as are all the keys of a plain `provider: hermes`."""
        value = self._document.data
        for key in path:
            if isinstance(value, Mapping):
                value = value.get(key)
            else:
                value = value[key] if isinstance(value, list) and isinstance(key, int) else None
        return value

    def _problem(self, message: str, *path: str | int) -> Problem:
        return Problem(self._document.line(*path), message)
