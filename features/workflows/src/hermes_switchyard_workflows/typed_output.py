"""An agent's `output`: ask for JSON, find it in the reply and check it."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator

_OBJECT_START = re.compile(r'\{\s*["}]')
_MAX_CANDIDATES = 50
_MAX_COMPLAINTS = 5


class OutputError(Exception):
    """The reply does not hold the declared output. The message is written for the model to act on."""


class OutputSchema:
    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = tuple(fields)
        schema = _json_schema({"type": "object", "properties": fields})
        self._validator = Draft202012Validator(schema)
        self.instruction = (
            "Reply with only a JSON object that matches this schema:\n"
            f"```json\n{json.dumps(schema, ensure_ascii=False)}\n```"
        )

    def read(self, reply: str) -> dict[str, Any]:
        """The one matching object in `reply`, which may be fenced or have prose around it."""
        found = list(islice(_objects(reply), _MAX_CANDIDATES))
        objects = [value for value in found if isinstance(value, dict)]
        matching = [value for value in objects if self._validator.is_valid(value)]
        if any(value != matching[0] for value in matching):
            raise OutputError("it holds several different JSON objects")
        if matching:
            return matching[0]
        if not objects:
            raise OutputError(f"its JSON is invalid: {found[0]}" if found else "it holds no JSON object")
        errors = islice(self._validator.iter_errors(objects[-1]), _MAX_COMPLAINTS)
        raise OutputError("; ".join(f"{error.json_path}: {_shorten(error.message)}" for error in errors))


def _json_schema(field: Mapping[str, Any]) -> dict[str, Any]:
    schema = {key: value for key, value in field.items() if key not in ("required", "nullable")}
    if "items" in field:
        schema["items"] = _json_schema(field["items"])
    if properties := field.get("properties"):
        schema["properties"] = {name: _json_schema(inner) for name, inner in properties.items()}
        schema["required"] = [name for name, inner in properties.items() if inner.get("required", True)]
    if field.get("nullable"):
        schema["type"] = [field["type"], "null"]
        if "enum" in field:
            schema["enum"] = [*field["enum"], None]
    return schema


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a JSON number")
    return number


# Not strict: models often leave real line breaks inside strings.
DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False)


def _objects(text: str) -> Iterator[dict[str, Any] | str]:
    """Each outermost object, or why it cannot be read."""
    position = 0
    while start := _OBJECT_START.search(text, position):
        try:
            value, position = DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            value, position = str(error), _closing_brace(text, start.start())
        yield value


def _closing_brace(text: str, start: int) -> int:
    """Where a broken object ends, so that an object nested in it is not taken for the answer."""
    depth = 0
    for brace in re.compile("[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return len(text)


def _shorten(message: str) -> str:
    """jsonschema quotes the whole value first and says what is wrong last."""
    return message if len(message) <= 200 else f"{message[:60]} … {message[-130:]}"
