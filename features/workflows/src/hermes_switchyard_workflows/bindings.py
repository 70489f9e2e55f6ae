"""The values of a `set` step."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from .document import parse
from .problems import WorkflowError
from .templates import RenderError, Scope, Template
from .workflow import Setter

_TYPES = {"number": (int, float), "integer": (int,), "boolean": (bool,), "list": (list,), "dict": (dict,)}
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)


def bind(setter: Setter, scope: Scope) -> Any:
    """Every value is worked out from the scope before the step, so none can use another."""
    if isinstance(setter.value, Mapping):
        return {name: _detected(template, scope) for name, template in setter.value.items()}
    if setter.output_type == "auto":
        return _detected(setter.value, scope)
    if setter.output_type == "string":
        return setter.value.text(scope)
    value = setter.value.value(scope)
    if setter.output_type == "boolean":
        value = _BOOLEANS.get(str(value).strip().lower())
    value = _parsed(value) if isinstance(value, str) else value
    if type(value) not in _TYPES[setter.output_type]:
        raise RenderError(f"the value on line {setter.value.line} is not of `output_type` {setter.output_type}")
    return value


def _detected(template: Template, scope: Scope) -> Any:
    value = template.value(scope)
    if not isinstance(value, str):
        return value
    parsed = _parsed(value)
    # "Note: see below" in a reply or an input is prose, though YAML would read it as a mapping.
    prose = (
        isinstance(parsed, dict | list) and not template.mixed and template.references and value.lstrip()[0] not in "[{"
    )
    return value if prose else parsed


def _parsed(text: str) -> Any:
    """As YAML, if that gives a JSON value other than text."""
    try:
        value = json.loads(json.dumps(parse(text).data, allow_nan=False))
    except (WorkflowError, TypeError, ValueError):
        return text
    return text if isinstance(value, str) else value
