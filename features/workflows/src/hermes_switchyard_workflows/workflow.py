"""A workflow that has passed its checks, with each agent's settings resolved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import field, frozen

from .templates import Template
from .typed_output import OutputSchema

END = "$end"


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
    max_iterations: int = 90
    max_tokens: int | None = None
    temperature: float | None = None
    max_seconds: float | None = None


@frozen(kw_only=True)
class Agent:
    name: str
    prompt: Template
    system_prompt: Template | None
    output: OutputSchema | None
    routes: Sequence[Route]
    runtime: Runtime

    @property
    def fields(self) -> Sequence[str]:
        """The names in this agent's output. An untyped reply is `text`."""
        return self.output.fields if self.output else ("text",)

    @property
    def prompts(self) -> list[Template]:
        return [template for template in (self.prompt, self.system_prompt) if template]

    @property
    def conditions(self) -> list[Template]:
        return [route.when for route in self.routes if route.when]


@frozen
class Input:
    type: str = "string"
    required: bool = True
    default: Any = None


@frozen(kw_only=True)
class Workflow:
    name: str
    agents: Mapping[str, Agent]
    entry_point: str
    inputs: Mapping[str, Input]
    output: Mapping[str, Template]
    max_iterations: int
    timeout_seconds: float | None

    @property
    def templates(self) -> list[Template]:
        of_agents = (template for agent in self.agents.values() for template in agent.prompts + agent.conditions)
        return [*of_agents, *self.output.values()]

    @property
    def unreachable(self) -> list[str]:
        reached, pending = {END}, [self.entry_point]
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += (route.to for route in self.agents[name].routes)
        return [name for name in self.agents if name not in reached]
