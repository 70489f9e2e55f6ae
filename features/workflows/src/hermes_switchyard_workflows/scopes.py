"""The names that a template sees, in each context mode. In a check, `None` stands for any value."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .templates import Reference, Scope
from .workflow import ContextMode, Need, Setter, Task

MISSING: Any = object()

_OWN = ("workflow", "context")


def whole(name: str, inputs: Any, results: Mapping[str, Any], history: Sequence[str]) -> Scope:
    """`results` has `{"output": …}` for an agent, and `{"outputs": …, "errors": …}` for a group."""
    return {
        **results,
        "workflow": {"name": name, "input": inputs},
        "context": {"iteration": len(history), "history": list(history)},
    }


def of_route(scope: Scope, result: Mapping[str, Any]) -> Scope:
    """A condition also sees its own step's output, whole and field by field."""
    output = result.get("output", result)
    return {**(output if isinstance(output, Mapping) else {}), **scope, "output": output}


def of_task(scope: Scope, task: Task, mode: ContextMode) -> Scope:
    if mode == "accumulate":
        return scope
    if mode == "last_only":
        return {name: scope[name] for name in (*scope["context"]["history"][-1:], *_OWN)}
    # A `set` step sends nothing anywhere, so it sees every input.
    inputs = scope["workflow"]["input"] if isinstance(task, Setter) else {}
    seen = {"workflow": {**scope["workflow"], "input": inputs}, "context": scope["context"]}
    for need in task.needs:
        seen = _with(seen, scope, path_of(need, scope))
    return seen


def path_of(need: Need, scope: Scope) -> Reference:
    """`agent.field` is short for `agent.output.field`."""
    name, *rest = need.path
    short = rest and rest[0] != "output" and name not in _OWN and "output" in scope.get(name, ())
    return (name, "output", *rest) if short else need.path


def at(value: Any, path: Reference) -> Any:
    for name in path:
        value = value.get(name, MISSING) if isinstance(value, Mapping) else MISSING
    return value


def _with(seen: Any, source: Any, path: Reference) -> Any:
    """`seen`, and what `source` has at the path."""
    if not path or not isinstance(source, Mapping):
        return source
    name = path[0]
    if name not in source or not isinstance(seen, Mapping):
        return seen
    return {**seen, name: _with(seen.get(name, {}), source[name], path[1:])}
