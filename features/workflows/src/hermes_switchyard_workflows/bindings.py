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
    is_passed_on = template.references and not template.mixed
    return value if is_passed_on and _is_prose(value, parsed) else parsed


def _is_prose(text: str, parsed: Any) -> bool:
    """YAML would read "Note: see below" as a mapping, and "12 # of them are open" as a number and a comment."""
    if isinstance(parsed, dict | list):
        return text.lstrip()[0] not in "[{"
    return len(text.split()) > 1 or text.strip() == "---"


def _parsed(text: str) -> Any:
    """As YAML, if that gives a JSON value other than text."""
    try:
        value = json.loads(json.dumps(parse(text).data, allow_nan=False))
    except (WorkflowError, TypeError, ValueError):
        return text
    return text if isinstance(value, str) else value
