"""From a file to a `Workflow`, or to every problem that can be found without running it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

from . import file_format, references
from .document import Document, read
from .problems import Problem, WorkflowError, refuse, unknown
from .templates import Template
from .typed_output import OutputSchema
from .workflow import END, Agent, Input, Route, Runtime, Workflow

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_RUNTIME = ("workflow", "runtime")
_PROVIDER = (*_RUNTIME, "provider")
_RESERVED = ("workflow", "context", "output", END)


def load(path: Path, variable: Callable[[str], str | None], toolsets: Callable[[], list[str]]) -> Workflow:
    """`variable` resolves `${NAME}`; `toolsets` lists Hermes's, and is called only if the file names some."""
    document = read(path)
    refuse(file_format.problems(document))
    reader = _Reader(document, variable)
    refuse([*reader.naming_problems(), *reader.toolset_problems(toolsets)])
    workflow = reader.workflow(default_name=path.stem)
    refuse(references.problems(workflow))
    return workflow


@frozen
class _Reader:
    """Reads a document whose keys and types are known to be right."""

    _document: Document
    _variable: Callable[[str], str | None]

    def naming_problems(self) -> Iterator[Problem]:
        agents = self._get("agents")
        names = [agent["name"] for agent in agents]
        if (entry_point := self._get("workflow", "entry_point")) not in (None, *names):
            yield self._problem(unknown("agent", entry_point, names), "workflow", "entry_point")
        for number, (name, agent) in enumerate(zip(names, agents, strict=True)):
            if name in _RESERVED or names.index(name) < number:
                yield self._problem(f"the name `{name}` is already taken", "agents", number, "name")
            for index, route in enumerate(agent.get("routes", ())):
                if route["to"] != END and route["to"] not in names:
                    message = unknown("agent", route["to"], [*names, END])
                    yield self._problem(message, "agents", number, "routes", index, "to")

    def toolset_problems(self, toolsets: Callable[[], list[str]]) -> Iterator[Problem]:
        if named := self._get(*_PROVIDER, "hermes_toolsets"):
            known = toolsets()
            for index, name in enumerate(named):
                if name not in known:
                    yield self._problem(unknown("toolset", name, known), *_PROVIDER, "hermes_toolsets", index)

    def workflow(self, default_name: str) -> Workflow:
        agents = [self._agent(number) for number in range(len(self._get("agents")))]
        header = self._get("workflow")
        limits = header.get("limits", {})
        return Workflow(
            name=header.get("name", default_name),
            agents={agent.name: agent for agent in agents},
            entry_point=header.get("entry_point", agents[0].name),
            inputs={
                name: Input(spec.get("type", "string"), spec.get("required", True), spec.get("default"))
                for name, spec in header.get("input", {}).items()
            },
            output={name: self._template("output", name) for name in self._get("output") or ()},
            max_iterations=int(limits.get("max_iterations", max(10, len(agents)))),
            timeout_seconds=limits.get("timeout_seconds"),
        )

    def _agent(self, number: int) -> Agent:
        at = ("agents", number)
        agent = self._get(*at)
        routes = [
            Route(route["to"], self._condition(*at, "routes", index, "when") if "when" in route else None)
            for index, route in enumerate(agent.get("routes", ()))
        ]
        return Agent(
            name=agent["name"],
            prompt=self._template(*at, "prompt"),
            system_prompt=self._template(*at, "system_prompt") if "system_prompt" in agent else None,
            output=OutputSchema(agent["output"]) if agent.get("output") else None,
            routes=routes or [Route(END)],
            runtime=self._runtime(number),
        )

    def _runtime(self, number: int) -> Runtime:
        agent = self._get("agents", number)
        merged = {**(self._get(*_RUNTIME) or {}), **agent}
        base_url = self._expand(*_PROVIDER, "base_url")
        if base_url and not re.match(r"https?://[^\s/]", base_url):
            message = "`base_url` must start with http:// or https://"
            raise WorkflowError(self._problem(message, *_PROVIDER, "base_url"))
        return Runtime(
            model=self._expand("agents", number, "model") or self._expand(*_RUNTIME, "default_model"),
            base_url=base_url,
            api_key=self._expand(*_PROVIDER, "api_key"),
            toolsets=[] if agent.get("tools") == [] else self._get(*_PROVIDER, "hermes_toolsets"),
            effort=agent.get("reasoning", {}).get("effort", merged.get("default_reasoning_effort")),
            max_iterations=int(merged.get("max_agent_iterations", Runtime().max_iterations)),
            max_tokens=merged.get("max_tokens"),
            temperature=merged.get("temperature"),
            max_seconds=merged.get("max_session_seconds"),
        )

    def _template(self, *path: str | int) -> Template:
        return Template(self._get(*path), self._document.line(*path))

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
