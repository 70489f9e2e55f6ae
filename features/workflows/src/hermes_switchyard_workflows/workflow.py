"""A workflow that has passed its checks, with each agent's settings resolved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from attrs import field, frozen

from .templates import Reference, Template
from .typed_output import OutputSchema

END = "$end"

FailureMode = Literal["fail_fast", "continue_on_error", "all_or_nothing"]
ContextMode = Literal["accumulate", "last_only", "explicit"]


@frozen
class Route:
    to: str
    when: Template | None = None


@frozen(kw_only=True)
class Runtime:
    """How Hermes runs one agent. `None` leaves the choice to the user's Hermes configuration."""

    model: str | None = None
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    toolsets: Sequence[str] | None = None
    effort: str | None = None
    max_iterations: int | None = None
    """The file's own budget for a step, if it sets one."""
    max_tokens: int | None = None
    temperature: float | None = None
    max_seconds: float | None = None


@frozen
class Need:
    """A dotted name that the file gives outside a template: an entry of `input`, or a `source`."""

    path: Reference
    line: int
    optional: bool = False


@frozen(kw_only=True)
class Step:
    name: str
    routes: Sequence[Route] = ()

    @property
    def conditions(self) -> list[Template]:
        return [route.when for route in self.routes if route.when]

    @property
    def successors(self) -> list[str]:
        """Where its routes can lead. Nothing after one with no `when` is ever taken."""
        last = next((index for index, route in enumerate(self.routes) if route.when is None), len(self.routes))
        return [route.to for route in self.routes[: last + 1]]

    @property
    def tasks(self) -> Sequence[Task]:
        """What runs when it does."""
        raise NotImplementedError


@frozen(kw_only=True)
class Task(Step):
    """A step with an output of its own."""

    needs: Sequence[Need] = ()

    @property
    def tasks(self) -> Sequence[Task]:
        return (self,)

    @property
    def fields(self) -> Sequence[str] | None:
        """The names in its output; `None` if that can be any value."""
        raise NotImplementedError

    @property
    def templates(self) -> list[Template]:
        raise NotImplementedError


@frozen(kw_only=True)
class Agent(Task):
    prompt: Template
    system_prompt: Template | None
    output: OutputSchema | None
    runtime: Runtime

    @property
    def fields(self) -> Sequence[str]:
        return self.output.fields if self.output else ("text",)

    @property
    def templates(self) -> list[Template]:
        return [template for template in (self.prompt, self.system_prompt) if template]


@frozen(kw_only=True)
class Setter(Task):
    value: Template | Mapping[str, Template]
    output_type: str = "auto"

    @property
    def fields(self) -> Sequence[str] | None:
        return list(self.value) if isinstance(self.value, Mapping) else None

    @property
    def templates(self) -> list[Template]:
        return list(self.value.values()) if isinstance(self.value, Mapping) else [self.value]


@frozen(kw_only=True)
class Group(Step):
    failure_mode: FailureMode
    max_concurrent: int


@frozen(kw_only=True)
class Parallel(Group):
    members: Sequence[Task]

    @property
    def tasks(self) -> Sequence[Task]:
        return self.members


@frozen(kw_only=True)
class ForEach(Group):
    source: Need
    variable: str
    key_by: Reference | None
    task: Task

    @property
    def tasks(self) -> Sequence[Task]:
        return (self.task,)


@frozen
class Input:
    type: str = "string"
    required: bool = True
    default: Any = None


@frozen(kw_only=True)
class Workflow:
    name: str
    steps: Mapping[str, Step]
    entry_point: str
    inputs: Mapping[str, Input]
    output: Mapping[str, Template]
    context_mode: ContextMode
    max_iterations: int | None
    timeout_seconds: float | None

    @property
    def references(self) -> Iterator[tuple[Reference, int]]:
        """Every dotted name that the file is sure to use, with its line."""
        templates = list(self.output.values())
        for step in self.steps.values():
            templates += [*step.conditions, *(template for task in step.tasks for template in task.templates)]
            if isinstance(step, ForEach):
                yield step.source.path, step.source.line
        yield from ((reference, template.line) for template in templates for reference in template.references)
