"""Prompts, conditions and outputs, in Jinja's sandbox. Values are never rendered a second time."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from jinja2 import ChainableUndefined, StrictUndefined, TemplateSyntaxError, meta, nodes, pass_context
from jinja2.nativetypes import NativeCodeGenerator
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .problems import Problem, WorkflowError

Scope = Mapping[str, Any]
Reference = tuple[str, ...]
"""A dotted name: `("reader", "output", "answer")`."""

_NO = {"", "false", "no", "none", "0"}
_GUARDS = {"default", "d", "defined", "undefined"}


class RenderError(Exception):
    pass


def _join(parts: Iterable[object]) -> str:
    return "".join(map(str, parts))


def _plain(value: object) -> object:
    """A JSON stand-in for what filters return, such as the generator from `map`."""
    return list(value) if isinstance(value, Iterable) else str(value)


class _Missing(ChainableUndefined, StrictUndefined):
    """Fails when it is used, and not before: `step.output.field | default(…)` works for a step that has not run."""


class _Sandbox(ImmutableSandboxedEnvironment):
    code_generator_class = NativeCodeGenerator  # yields values, so that an output can keep its type
    concat = staticmethod(_join)

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `output.items` is the field of that name, not the dictionary's method.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


# A finalizer that takes the context stops Jinja from turning constants into text as it compiles.
_SANDBOX = _Sandbox(undefined=_Missing, finalize=pass_context(lambda _, value: value))
_SANDBOX.filters["json"] = lambda value, indent=2: json.dumps(value, indent=indent, ensure_ascii=False, default=_plain)


class Template:
    def __init__(self, source: str, line: int) -> None:
        self.line = line
        try:
            tree = _SANDBOX.parse(source)
            given = meta.find_undeclared_variables(tree)
            self.references = {reference for reference in _references(tree) if reference[0] in given}
            """The names that every rendering needs."""
            self.mixed = any(isinstance(node, nodes.Output) and len(node.nodes) > 1 for node in tree.body)
            """Whether an expression has text, or another expression, beside it."""
            self._compiled = _SANDBOX.from_string(tree)
        except TemplateSyntaxError as error:
            raise WorkflowError(Problem(line, f"invalid template: {error.message}")) from None
        except (RecursionError, SyntaxError):
            raise WorkflowError(Problem(line, "invalid template: nested too deeply")) from None

    def text(self, scope: Scope) -> str:
        return str(self._render(scope, typed=False))

    def value(self, scope: Scope) -> Any:
        """A lone `{{ expression }}` keeps its JSON type; anything more is text."""
        return self._render(scope, typed=True)

    def holds(self, scope: Scope) -> bool:
        value = self.value(scope)
        return value.strip().lower() not in _NO if isinstance(value, str) else bool(value)

    def _render(self, scope: Scope, *, typed: bool) -> Any:
        try:
            parts = list(self._compiled.generate(scope))
            if typed and len(parts) == 1:
                return json.loads(json.dumps(parts[0], default=_plain, allow_nan=False))
            return _join(parts)
        except Exception as error:  # an expression can raise anything that Python can
            raise RenderError(f"the template on line {self.line} failed: {error}") from None


def _references(node: nodes.Node) -> Iterator[Reference]:
    """Dotted names that are certain to be evaluated: not those under a condition or a default."""
    if reference := _dotted(node):
        yield reference
    elif isinstance(node, nodes.If | nodes.CondExpr):
        yield from _references(node.test)
    elif isinstance(node, nodes.And | nodes.Or):
        yield from _references(node.left)
    elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
        yield from _references(node.node.node)  # the last name is a method
    elif not (isinstance(node, nodes.Filter | nodes.Test) and node.name in _GUARDS):
        for child in node.iter_child_nodes():
            yield from _references(child)


def _dotted(node: nodes.Node) -> Reference:
    if isinstance(node, nodes.Name):
        return (node.name,)
    if isinstance(node, nodes.Getattr) and (parent := _dotted(node.node)):
        return (*parent, node.attr)
    return ()
