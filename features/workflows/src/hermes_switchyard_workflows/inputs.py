"""`--input` values, checked against what the workflow declares or uses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from jsonschema import Draft202012Validator

from .problems import Problem, WorkflowError, refuse, unknown
from .typed_output import DECODER
from .workflow import Input, Workflow

_EMPTY = {"string": "", "number": 0, "integer": 0, "boolean": False, "array": [], "object": {}}


def bind(workflow: Workflow, given: Mapping[str, str]) -> dict[str, Any]:
    """Values are text unless their declaration gives another type."""
    if not workflow.inputs:
        refuse(_used_but_not_given(workflow, given))
        return dict(given)
    refuse(_mismatches(workflow.inputs, given))
    return {name: _value(name, declared, given.get(name)) for name, declared in workflow.inputs.items()}


def _used_but_not_given(workflow: Workflow, given: Mapping[str, str]) -> Iterator[Problem]:
    for reference, line in workflow.references:
        match reference:
            case ("workflow", "input", name, *_) if name not in given:
                yield _needed(name, line)


def _mismatches(declared: Mapping[str, Input], given: Mapping[str, str]) -> Iterator[Problem]:
    for name in given.keys() - declared.keys():
        yield Problem(0, unknown("input", name, declared))
    for name in declared.keys() - given.keys():
        if declared[name].required and declared[name].default is None:
            yield _needed(name)


def _needed(name: str, line: int = 0) -> Problem:
    return Problem(line, f"the input `{name}` is needed: pass --input {name}=VALUE")


def _value(name: str, declared: Input, text: str | None) -> Any:
    if text is None:
        return _EMPTY[declared.type] if declared.default is None else declared.default
    if declared.type == "string":
        return text
    try:
        value = DECODER.decode(text.lower() if declared.type == "boolean" else text)
    except (ValueError, RecursionError):
        value = None
    if not Draft202012Validator.TYPE_CHECKER.is_type(value, declared.type):
        raise WorkflowError(Problem(0, f"the input `{name}` must be a JSON {declared.type}"))
    return value
