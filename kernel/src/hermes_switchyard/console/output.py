"""Printing. Everything is shown as plain text: a name from a skill or a server cannot drive the terminal."""

from __future__ import annotations

import io
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_PIPE_WIDTH = 200  # so that what is piped to another program is not folded
_CHAT_WIDTH = 76
_BAR_WIDTH = 20

Card = tuple[str, str, str]
"""A label, a value and a remark."""


class Bar(NamedTuple):
    """A cell that draws shares of its full width, for the two tiers."""

    device: float
    jev: float = 0.0


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    """A leading `>` aligns a column to the right. With only empty names there is no header."""
    rows: Sequence[Sequence[str | Bar]]
    note: str = ""


def plain(value: object) -> str:
    return _CONTROL.sub("\ufffd", str(value))


def say(line: str = "", file: IO[str] | None = None) -> None:
    file = file or sys.stdout
    encoding = getattr(file, "encoding", None) or "utf-8"
    print(plain(line).encode(encoding, "replace").decode(encoding), file=file, flush=True)


def warn(line: str) -> None:
    say(line, sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, default=str))


def show(blocks: Iterable[str | Table], file: IO[str] | None = None, width: int | None = None) -> None:
    """Print paragraphs and tables, a blank line apart. A table with no rows is left out."""
    from rich.console import Console

    file = file or sys.stdout
    terminal = file.isatty()
    console = Console(file=file, width=width or (None if terminal else _PIPE_WIDTH), force_terminal=terminal)
    with console.capture() as captured:
        for block in blocks:
            if isinstance(block, Table) and block.rows:
                _print_table(console, block)
            elif isinstance(block, str) and block:
                console.out(plain(block), end="\n\n", highlight=False)
    text = "\n".join(line.rstrip() for line in captured.get().rstrip().split("\n"))
    print(text.encode(console.encoding, "replace").decode(console.encoding), file=file)


def for_chat(blocks: Iterable[str | Table]) -> str:
    """The same, as the answer to a slash command."""
    text = io.StringIO()
    show(blocks, text, _CHAT_WIDTH)
    return text.getvalue().rstrip()


def _print_table(console: Console, table: Table) -> None:
    from rich.table import Table as Grid
    from rich.text import Text

    def cell(value: str | Bar) -> Text:
        if isinstance(value, str):
            return Text(plain(value))
        device, jev = (max(round(share * _BAR_WIDTH), share > 0) for share in value)
        marks = "#+" if console.options.ascii_only else "█▒"
        return Text.assemble((marks[0] * device, "green"), (marks[1] * jev, "blue"))

    grid = Grid(box=None, pad_edge=False, show_header=any(c.strip(">") for c in table.columns), header_style="dim")
    for index, column in enumerate(table.columns):
        whole = index < len(table.columns) - 1 and all(" " not in str(row[index]) for row in table.rows)
        justify = column.startswith(">")
        grid.add_column(column.lstrip(">"), justify="right" if justify else "left", overflow="fold", no_wrap=whole)
    for row in table.rows:
        grid.add_row(*map(cell, row))
    if table.title:
        console.print(Text(plain(table.title), "bold"))
    console.print(grid)
    if table.note:
        console.print(Text(plain(table.note), "dim"))
    console.print()


def milliseconds(value: float | None) -> str:
    if value is None:
        return "unknown"
    return f"{value:,.0f} ms" if value >= 10 else f"{value:.2g} ms"


def dollars(value: float | None) -> str:
    if value is None:
        return "unknown"
    places = 2 if abs(value) >= 0.1 or not value else 4 if abs(value) >= 0.001 else 6
    return f"${value:,.{places}f}"


def number(value: float | None) -> str:
    if value is None:
        return "unknown"
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"


def count(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'' if value == 1 else 's'}"


def listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {value:,}" for name, value in counts.items())
