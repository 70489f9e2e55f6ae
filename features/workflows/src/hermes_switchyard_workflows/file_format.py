"""The keys that a workflow file may hold, and what to say about any other."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError

from .document import Document
from .problems import Problem, unknown

MAX_CONCURRENT = 100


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
    context=_keys(mode={"enum": ["accumulate", "last_only", "explicit"]}),
    limits=_keys(max_iterations=_COUNT, timeout_seconds=_SECONDS),
)
_DOTTED = {"type": "string", "pattern": r"^[^.\s]+(\.[^.\s]+)+$"}
_ROUTES = {"type": "array", "items": _keys("to", to=_NAME, when={"type": ["string", "boolean"]})}
_VALUE = {"type": ["string", "number", "boolean"]}
_OF_A_TASK = {"name": _NAME, "description": _TEXT, "input": {"type": "array", "items": _NAME}}
_OF_AN_AGENT = {
    "type": {"enum": ["agent"]},
    "prompt": _NAME,
    "system_prompt": _TEXT,
    "model": _NAME,
    "reasoning": _keys("effort", effort=_EFFORT),
    "max_agent_iterations": _COUNT,
    "max_session_seconds": _SECONDS,
    "tools": {"type": ["array", "null"], "maxItems": 0},
    "output": _named(_FIELD),
}
_OF_A_SETTER = {
    "type": {},
    "value": _VALUE,
    "values": _named(_VALUE),
    "output_type": {"enum": ["auto", "string", "number", "integer", "boolean", "list", "dict"]},
}
_OF_A_GROUP = {
    "name": _NAME,
    "description": _TEXT,
    "failure_mode": {"enum": ["fail_fast", "continue_on_error", "all_or_nothing"]},
    "routes": _ROUTES,
}


def _task(*required: str, **more: object) -> dict[str, Any]:
    setter = _keys(*required, **_OF_A_TASK, **_OF_A_SETTER, **more)
    one_form = [{"required": ["value"]}, {"required": ["values"], "not": {"required": ["output_type"]}}]
    return {
        "if": {"properties": {"type": {"const": "set"}}, "required": ["type"], "type": "object"},
        "then": setter | {"oneOf": one_form},
        "else": _keys(*required, "prompt", **_OF_A_TASK, **_OF_AN_AGENT, **more),
    }


_PARALLEL = _keys(
    "name", "agents", agents={"type": "array", "minItems": 1, "uniqueItems": True, "items": _NAME}, **_OF_A_GROUP
)
_FOR_EACH = _keys(
    "name",
    "source",
    "as",
    "agent",
    type={"enum": ["for_each"]},
    source=_DOTTED,
    agent=_task(),
    max_concurrent=_COUNT | {"maximum": MAX_CONCURRENT},
    key_by=_NAME,
    **{"as": {"type": "string", "pattern": r"^[^\W\d]\w*$"}},
    **_OF_A_GROUP,
)
_FILE = _keys(
    "workflow",
    workflow=_WORKFLOW,
    agents={"type": "array", "items": _task("name", routes=_ROUTES)},
    parallel={"type": "array", "items": _PARALLEL},
    for_each={"type": "array", "items": _FOR_EACH},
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
        if _is_another_step_type(schema, instance):
            continue  # the step type is the problem, not the keys that go with it
        if error.validator == "additionalProperties":
            for key in instance.keys() - schema["properties"].keys():
                refusal = f"`{key}` is not supported here; {_INSTEAD[key]}" if key in _INSTEAD else ""
                yield Problem(document.line(*path, key), refusal or unknown("key", key, schema["properties"]))
        else:
            yield Problem(document.line(*path), _explain(error, path))


def _is_another_step_type(schema: Any, instance: Any) -> bool:
    expects_an_agent = "prompt" in schema.get("properties", ())
    return expects_an_agent and isinstance(instance, dict) and instance.get("type", "agent") != "agent"


def _explain(error: ValidationError, path: tuple[str | int, ...]) -> str:
    where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)[1:]
    subject = f"`{where}`" if where else "the file"
    expected: Any = error.validator_value
    match error.validator:
        case "type":  # the value is not quoted: it may be a key
            kinds = [expected] if isinstance(expected, str) else expected
            return f"{subject} must be {' or '.join(_KINDS[kind] for kind in kinds)}"
        case "enum" if expected == ["agent"]:
            return f"step type `{error.instance}` is not supported; only `agent` and `set` steps run"
        case "enum":
            return f"{subject} cannot be `{error.instance}`; use {', '.join(expected)}"
        case "oneOf":
            return "a `set` step has either `value`, with or without `output_type`, or `values`"
        case "pattern":
            return f"{subject} must be a name" + (" with dots, as in `step.output.items`" * (error.schema is _DOTTED))
        case "maxItems":
            return f"an agent's `tools` can only be `[]`, for none; {_USE_TOOLSETS}"
    return f"{subject}: {error.message}"
