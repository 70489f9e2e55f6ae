"""A shell command as the steps that it would run. Nothing here runs a command or opens a file that one names.

    >>> test, tail = parse("uv run pytest -x 2>&1 | tail -5").steps
    >>> test.program, test.effect, test.check, test.decides_exit_code
    ('pytest', 'checks', 'test', False)

`parse` needs the kernel's `shell` extra, and loads it on first use.
"""

from .steps import Command, Effect, FileUse, Step
from .walk import parse
from .words import is_literal, source

__all__ = ["Command", "Effect", "FileUse", "Step", "is_literal", "parse", "source"]
