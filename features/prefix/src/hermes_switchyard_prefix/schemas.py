"""Parting a JSON Schema into what it accepts and what it says."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

MAX_DEPTH = 32
"""Deeper schemas are left as they are."""

_PROSE = ("description", "title", "examples", "$comment", "default")
# Only these hold schemas. Under any other keyword, such as `const` or `enum`, a `description` is data.
_UNNAMED = frozenset(
    {"additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "else", "if", "items", "not", "oneOf"}
    | {"prefixItems", "propertyNames", "then", "unevaluatedItems", "unevaluatedProperties"}
)
_NAMED = frozenset({"$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"})
_DIALECT = re.compile(r"https?://json-schema\.org/(?:draft-07|draft/2019-09|draft/2020-12)/schema#?")
# The keywords that those dialects read differently.
_OF_ONE_DIALECT = re.compile(r'"(?:\$(?!schema")|depend|unevaluated|(?:additional|prefix)Items|m..Contains|items": \[)')


def without_dialect(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Without `$schema`, where it cannot matter. Most MCP servers repeat it in every tool."""
    if not _DIALECT.fullmatch(str(schema.get("$schema"))) or _OF_ONE_DIALECT.search(json.dumps(schema, default=str)):
        return schema
    return {keyword: value for keyword, value in schema.items() if keyword != "$schema"}


def bare(schema: Any, depth: int = 0) -> Any:
    """A schema that accepts exactly the same inputs, without the prose."""
    if depth > MAX_DEPTH:
        return schema
    if isinstance(schema, list):
        return [bare(member, depth + 1) for member in schema]
    if not isinstance(schema, Mapping):
        return schema
    kept = {}
    for keyword, value in schema.items():
        if keyword in _UNNAMED:
            kept[keyword] = bare(value, depth + 1)
        elif keyword in _NAMED and isinstance(value, Mapping):
            kept[keyword] = {name: bare(member, depth + 1) for name, member in value.items()}
        elif keyword not in _PROSE:  # even `required: []`, without which Kimi and strict proxies refuse
            kept[keyword] = value
    return kept


def prose(schema: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """What `bare` leaves out, as pairs of a path, such as `tasks[].goal`, and what is said of it."""
    if depth > MAX_DEPTH:
        return
    if isinstance(schema, list):
        for member in schema:
            yield from prose(member, path, depth + 1)
    elif isinstance(schema, Mapping):
        if said := _said(schema, path):
            yield path, said
        for keyword, value in schema.items():
            if keyword in _UNNAMED:
                yield from prose(value, f"{path}[]" if keyword in ("items", "prefixItems") else path, depth + 1)
            elif keyword in _NAMED and isinstance(value, Mapping):
                for name, member in value.items():
                    yield from prose(member, f"{path}.{name}" if path else name, depth + 1)


def _said(schema: Mapping[str, Any], path: str) -> str:
    description, title, examples, comment, default = (schema.get(keyword) for keyword in _PROSE)
    name = path.rpartition(".")[2]
    if str(title).lower() == name.replace("_", " ").lower():  # generators make a title of every name
        title = None
    shown = json.dumps(default, ensure_ascii=False, default=str)
    is_news = default is not None and "default" not in str(description).lower()
    parts = (title, description, comment, examples and f"Examples: {examples}", is_news and f"Default: {shown}")
    return " ".join(str(part).strip() for part in parts if part)
