"""Declaring what is taken from inside Hermes, where things move between releases."""

from __future__ import annotations

import importlib
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from attrs import frozen


@cache
def find(module: str, name: str) -> Any:
    """Something of Hermes's, or `None` if this Hermes has not got it."""
    try:
        return getattr(importlib.import_module(module), name, None)
    except Exception:
        return None


@frozen
class Internal:
    """One thing of Hermes's that is not part of its plugin API. Each way of getting it gives `None` if it is gone."""

    modules: tuple[str, ...]
    """Where to look, in order."""
    name: str
    purpose: str
    without: str
    """What happens on a Hermes that has not got it."""
    optional: bool = False
    """Some supported Hermes has not got it, so its absence is no news."""
    attribute: bool = False
    """It belongs to an object that the module sets up, and not to the module."""

    def __str__(self) -> str:
        return f"{self.modules[0]}:{self.name}"

    def find(self) -> Any:
        found = (find(module, self.name) for module in self.modules)
        return next((member for member in found if member is not None), None)

    def loaded(self) -> Any:
        """Its value now, if Hermes has imported its module. It imports nothing."""
        found = (getattr(sys.modules.get(module), self.name, None) for module in self.modules)
        return next((member for member in found if member is not None), None)

    def of(self, holder: object) -> Any:
        """For an `attribute`."""
        return getattr(holder, self.name, None)

    def exists(self) -> bool:
        return any(self._is_in(module) for module in self.modules)

    def _is_in(self, module: str) -> bool:
        name = re.escape(self.name)
        if self.attribute:
            return re.search(rf"\b{name}\b", _source(module)) is not None
        if module in sys.modules:
            return hasattr(sys.modules[module], self.name)
        # Importing them all would cost `status` seconds, and load every plugin.
        defined = re.search(rf"\n(?:(?:async def|def|class) {name}\b|{name} ?[:=])", _source(module))
        return defined is not None or find(module, self.name) is not None


class Internals:
    """A table of them. A feature keeps one in its `_hermes.py`, and names it in its manifest."""

    def __init__(self) -> None:
        self._rows: list[Internal] = []

    def __iter__(self) -> Iterator[Internal]:
        return iter(self._rows)

    def add(
        self, place: str, purpose: str, without: str, *, optional: bool = False, attribute: bool = False
    ) -> Internal:
        """`place` is `module:name`, or `new.module, old.module:name` for one that has moved."""
        modules, _, name = place.partition(":")
        if not name.isidentifier():
            raise ValueError(f"{place!r} is not of the form module:name")
        row = Internal(tuple(modules.replace(",", " ").split()), name, purpose, without, optional, attribute)
        self._rows.append(row)
        return row


def _source(module: str) -> str:
    try:
        spec = find_spec(module)
        return Path(spec.origin).read_text("utf-8") if spec and spec.origin else ""
    except Exception:  # finding a module imports its package, which can raise anything
        return ""
