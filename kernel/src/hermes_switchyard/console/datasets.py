"""For `eval` commands: reading a user's labelled JSONL, and showing progress through it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ..contract.contributions import UsageError

T = TypeVar("T")

MAX_BYTES = 256 * 2**20


def read_rows(path: str | Path) -> list[dict[str, Any]]:
    """The file's JSON objects, one per line. Blank lines are passed over."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than {MAX_BYTES >> 20} MB")
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    rows = [_row(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise UsageError(f"{path} has no rows")
    return rows


def track(rows: Sequence[T], description: str = "Scoring") -> Iterable[T]:
    """The rows, with a progress bar on standard error if that is a terminal."""
    from rich import console, progress

    terminal = console.Console(stderr=True)
    return progress.track(rows, description, console=terminal, transient=True, disable=not terminal.is_terminal)


def _row(line: str, place: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{place}: not JSON ({getattr(error, 'msg', 'nested too deeply')})") from None
    if not isinstance(row, dict):
        raise UsageError(f"{place}: expected one JSON object per line")
    return row
