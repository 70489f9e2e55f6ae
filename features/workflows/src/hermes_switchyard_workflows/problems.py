"""What is wrong with a workflow file or its inputs, found before any model is called."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple


class Problem(NamedTuple):
    line: int
    """Counting from 1; 0 if no line of the file is at fault."""
    message: str


class WorkflowError(Exception):
    def __init__(self, *problems: Problem) -> None:
        self.problems = sorted(set(problems))
        super().__init__(*self.problems)


def refuse(problems: Iterable[Problem]) -> None:
    """Raise all of `problems` together, if there are any."""
    if found := list(problems):
        raise WorkflowError(*found)


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    names = list(known)
    if close := get_close_matches(str(name), names, n=1, cutoff=0.75):
        return f"unknown {kind} `{name}`; did you mean `{close[0]}`?"
    return f"unknown {kind} `{name}`" + (f"; known here: {', '.join(names)}" if names else "")
