"""The names that templates see, and a check that they use no others."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .problems import Problem, unknown
from .templates import Scope, Template
from .workflow import Workflow


def scope(name: str, inputs: Any, outputs: Mapping[str, Any], history: Sequence[str]) -> Scope:
    return {
        **{agent: {"output": output} for agent, output in outputs.items()},
        "workflow": {"name": name, "input": inputs},
        "context": {"iteration": len(history), "history": list(history)},
    }


def route_scope(base: Scope, output: Mapping[str, Any]) -> Scope:
    """A condition also sees its own agent's output, whole and field by field."""
    return {**output, **base, "output": output}


def problems(workflow: Workflow) -> Iterator[Problem]:
    """Looks each name up in the scope of a finished run, where `None` stands for any value."""
    outputs = {name: dict.fromkeys(agent.fields) for name, agent in workflow.agents.items()}
    shape = scope(workflow.name, dict.fromkeys(workflow.inputs) or None, outputs, ())
    for agent in workflow.agents.values():
        for prompt in agent.prompts:
            yield from _missing(prompt, shape)
        for condition in agent.conditions:
            yield from _missing(condition, route_scope(shape, outputs[agent.name]))
    for template in workflow.output.values():
        yield from _missing(template, shape)


def _missing(template: Template, shape: Scope) -> Iterator[Problem]:
    for reference in template.references:
        known: Any = shape
        for depth, name in enumerate(reference):
            if not isinstance(known, Mapping):
                break
            if name not in known:
                place = f"in `{'.'.join(reference[:depth])}`: " if depth else ""
                yield Problem(template.line, place + unknown("name", name, known))
                break
            known = known[name]
