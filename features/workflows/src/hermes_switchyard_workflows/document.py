"""YAML as plain data, with the line of every key."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import frozen
from ruamel.yaml import YAML, MappingNode, Node, SequenceNode
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from .problems import Problem, WorkflowError

MAX_BYTES = 1_000_000
MAX_VALUES = 50_000
MAX_DEPTH = 40

KeyPath = tuple[str | int, ...]


class _Constructor(SafeConstructor):
    """Leaves dates as the text that was typed: a workflow holds only JSON values."""


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


@frozen
class Document:
    data: Any
    _lines: Mapping[KeyPath, int]

    def line(self, *path: str | int) -> int:
        """Where `path` is written. A key that was merged in is reported at its nearest parent."""
        while path not in self._lines:
            path = path[:-1]
        return self._lines[path]


def read(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise WorkflowError(Problem(0, f"cannot be read: {error.strerror}")) from None
    if len(source) > MAX_BYTES:
        raise WorkflowError(Problem(0, f"is larger than {MAX_BYTES:,} bytes"))
    return parse(source)


def parse(source: bytes | str) -> Document:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        root = yaml.compose(source)
        if root is None:
            raise WorkflowError(Problem(0, "is empty"))
        lines: dict[KeyPath, int] = {(): root.start_mark.line + 1}
        _index(root, (), lines)
        return Document(yaml.constructor.construct_document(root), lines)
    except (YAMLError, ValueError) as error:
        # The parser's full message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise WorkflowError(Problem(mark.line + 1 if mark else 0, f"invalid YAML: {cause}")) from None
    except RecursionError:
        raise WorkflowError(Problem(0, f"is nested more than {MAX_DEPTH} deep")) from None


def _index(node: Node, path: KeyPath, lines: dict[KeyPath, int]) -> None:
    """Record lines, following aliases, so that the limits hold for the data and not just the text."""
    if len(path) > MAX_DEPTH:
        raise WorkflowError(Problem(lines[path], f"is nested more than {MAX_DEPTH} deep"))
    if len(lines) > MAX_VALUES:
        raise WorkflowError(Problem(0, f"holds more than {MAX_VALUES:,} values"))
    if node.tag == "!file":
        raise WorkflowError(Problem(node.start_mark.line + 1, "`!file` is not supported; put the text here"))

    children: list[tuple[str | int, Node, Node]] = []
    if isinstance(node, MappingNode):
        children = [(key.value, key, value) for key, value in node.value]
    elif isinstance(node, SequenceNode):
        children = [(number, item, item) for number, item in enumerate(node.value)]
    for key, start, value in children:
        line = start.start_mark.line + 1
        if not isinstance(key, str | int):
            raise WorkflowError(Problem(line, "a value that starts with `{{` must be in quotes"))
        if (*path, key) in lines:
            raise WorkflowError(Problem(line, f"`{key}` is given twice"))
        lines[*path, key] = line
        _index(value, (*path, key), lines)
