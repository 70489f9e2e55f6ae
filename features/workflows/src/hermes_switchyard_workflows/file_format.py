"""The keys that a workflow file may hold, and what to say about any other."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError

from .document import Document
from .problems import Problem, unknown


def _keys(*required: str, **properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _named(value: object) -> dict[str, Any]:
    return {"type": "object", "propertyNames": _TEXT, "additionalProperties": value}


_TEXT = {"type": "string"}
_NAME = {"type": "string", "minLength": 1}
_FLAG = {"type": "boolean"}
_NUMBER = {"type": "number"}
_COUNT = {"type": "integer", "minimum": 1}
_SECONDS = {"type": "number", "exclusiveMinimum": 0, "maximum": 1_000_000}
_EFFORT = {"enum": ["none", "minimal", "low", "medium", "high", "xhigh", "max"]}
_TYPE = {"enum": ["string", "number", "integer", "boolean", "array", "object"]}
_FIELD = {"$ref": "#/$defs/field"}

_PROVIDER = _keys(
    "name",
    name={"enum": ["hermes"]},
    base_url=_TEXT,
    api_key=_TEXT,
    hermes_toolsets={"type": ["array", "null"], "items": _NAME},
)
_RUNTIME = _keys(
    provider={"if": {"type": "string"}, "then": {"enum": ["hermes"]}, "else": _PROVIDER},
    default_model=_NAME,
    default_reasoning_effort=_EFFORT,
    max_agent_iterations=_COUNT,
    max_tokens=_COUNT,
    temperature={"type": "number", "minimum": 0, "maximum": 2},
    max_session_seconds=_SECONDS,
)
_WORKFLOW = _keys(
    name=_NAME,
    description=_TEXT,
    version={"type": ["string", "number"]},
    entry_point=_NAME,
    runtime=_RUNTIME,
    input=_named(_keys(type=_TYPE, required=_FLAG, default={}, description=_TEXT)),
    limits=_keys(max_iterations=_COUNT, timeout_seconds=_SECONDS),
)
_AGENT = _keys(
    "name",
    "prompt",
    name=_NAME,
    description=_TEXT,
    type={"enum": ["agent"]},
    prompt=_NAME,
    system_prompt=_TEXT,
    model=_NAME,
    reasoning=_keys("effort", effort=_EFFORT),
    max_agent_iterations=_COUNT,
    max_session_seconds=_SECONDS,
    tools={"type": ["array", "null"], "maxItems": 0},
    output=_named(_FIELD),
    routes={"type": "array", "items": _keys("to", to=_NAME, when={"type": ["string", "boolean"]})},
)
_FILE = _keys(
    "workflow",
    "agents",
    workflow=_WORKFLOW,
    agents={"type": "array", "minItems": 1, "items": _AGENT},
    output=_named(_TEXT),
)
_FILE["$defs"] = {
    "field": _keys(
        "type",
        type=_TYPE,
        description=_TEXT,
        items=_FIELD,
        properties=_named(_FIELD),
        required=_FLAG,
        nullable=_FLAG,
        enum={"type": "array", "minItems": 1},
        pattern={"type": "string", "format": "regex"},
        minimum=_NUMBER,
        maximum=_NUMBER,
        minLength={"type": "integer"},
        maxLength={"type": "integer"},
    )
}

_USE_TOOLSETS = "name toolsets in `workflow.runtime.provider.hermes_toolsets`"
_INSTEAD = {
    "mcp_servers": f"steps use Hermes's own tools: {_USE_TOOLSETS}",
    "tools": _USE_TOOLSETS,
    "hermes_toolsets": _USE_TOOLSETS,
    "hermes_home": "choose the profile with `hermes -p NAME switchyard run`",
    "input": "declare inputs in `workflow.input`; every agent sees them and all earlier outputs",
    "parallel": "steps run one at a time",
    "for_each": "steps run one at a time",
}
_KINDS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "empty",
}


def problems(document: Document) -> Iterator[Problem]:
    validator = Draft202012Validator(_FILE, format_checker=FormatChecker(["regex"]))
    for error in validator.iter_errors(document.data):
        path = tuple(error.absolute_path)
        schema: Any = error.schema
        instance: Any = error.instance
        if schema is _AGENT and isinstance(instance, dict) and instance.get("type", "agent") != "agent":
            continue  # the step type is the problem, not the keys that go with it
        if error.validator == "additionalProperties":
            for key in instance.keys() - schema["properties"].keys():
                refusal = f"`{key}` is not supported here; {_INSTEAD[key]}" if key in _INSTEAD else ""
                yield Problem(document.line(*path, key), refusal or unknown("key", key, schema["properties"]))
        else:
            yield Problem(document.line(*path), _explain(error, path))


def _explain(error: ValidationError, path: tuple[str | int, ...]) -> str:
    where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)[1:]
    subject = f"`{where}`" if where else "the file"
    expected: Any = error.validator_value
    match error.validator:
        case "type":  # the value is not quoted: it may be a key
            kinds = [expected] if isinstance(expected, str) else expected
            return f"{subject} must be {' or '.join(_KINDS[kind] for kind in kinds)}"
        case "enum" if expected == ["agent"]:
            return f"step type `{error.instance}` is not supported; only `agent` steps run"
        case "enum":
            return f"{subject} cannot be `{error.instance}`; use {', '.join(expected)}"
        case "maxItems":
            return f"an agent's `tools` can only be `[]`, for none; {_USE_TOOLSETS}"
    return f"{subject}: {error.message}"
