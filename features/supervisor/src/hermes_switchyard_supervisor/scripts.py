"""The checks that a Python script starts by itself. Those that it hands to Hermes's `terminal` come as calls."""

from __future__ import annotations

import ast
import re
import shlex

from hermes_switchyard.shell import Step, parse

_MAX_CHARS = 32_000
_MAY_START = re.compile(r"subprocess|os\.system|os\.popen|pytest")
_STARTERS = frozenset({"run", "call", "check_call", "check_output", "Popen", "getoutput", "system", "popen"})


def checks_in(code: str) -> list[Step]:
    if len(code) > _MAX_CHARS or not _MAY_START.search(code):
        return []
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    bound = {
        n.targets[0].id: n.value for n in nodes if isinstance(n, ast.Assign) and isinstance(n.targets[0], ast.Name)
    }
    commands = (_command(node, bound) for node in nodes if isinstance(node, ast.Call))
    return [step for command in commands if command for step in parse(command).steps if step.check]


def _command(call: ast.Call, bound: dict[str, ast.expr]) -> str:
    match call:
        case ast.Call(ast.Attribute(ast.Name("pytest"), "main")):
            return "pytest"
        case ast.Call(ast.Attribute(_, name) | ast.Name(name), [given, *_]) if name in _STARTERS:
            return _text(bound.get(given.id, given) if isinstance(given, ast.Name) else given)
    return ""


def _text(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Attribute(_, "executable"):
            return "python"
        case ast.List(words) | ast.Tuple(words):
            return shlex.join(map(_text, words))
        case ast.JoinedStr(parts):
            return "".join(map(_text, parts))
        case ast.FormattedValue(value):
            return _text(value)
    return "_"
