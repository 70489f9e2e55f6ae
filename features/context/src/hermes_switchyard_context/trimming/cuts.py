"""Cutting a log's routine and repeated lines, and marking each cut with the lines it stands for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from attrs import frozen

from .templates import routine_lines

_SUMMARY_LINES = 3
_FEWEST_REPEATS = 4
_SENTENCE = re.compile(r"[^,|;\t\"]*?[^\W\d]{2} [^\W\d]{2}[^,|;\t\"]*")
_DIFF = re.compile(r"\n(?:@@ -\d|diff --git )")


@frozen
class Trimmed:
    text: str
    lines: int
    lines_cut: int


def trim(log: str, *, known_log: bool = True) -> Trimmed:
    """Kept lines are unchanged and in order. Line numbers count from 1, as `str.splitlines` splits."""
    lines = log.splitlines()
    if _DIFF.search(log):
        return Trimmed(log, len(lines), 0)
    cuttable = routine_lines(lines, known_log=known_log)
    cuttable.update(_repeats(lines, known_log=known_log))
    cuttable.update([at for at, line in enumerate(lines) if not line and at - 1 in cuttable])
    cuttable.difference_update(range(len(lines) - _SUMMARY_LINES, len(lines)))

    ended = log.splitlines(keepends=True)
    pieces, position, lines_cut = [], 0, 0
    for start, stop in _runs(sorted(cuttable)):
        mark = _mark(lines, start, stop)
        if sum(map(len, ended[start:stop])) > len(mark):
            pieces += [*ended[position:start], mark]
            position, lines_cut = stop, lines_cut + stop - start
    return Trimmed("".join([*pieces, *ended[position:]]), len(lines), lines_cut)


def _mark(lines: Sequence[str], start: int, stop: int) -> str:
    if stop - start == 1:
        return f"[… line {stop} cut]\n"
    kind = "identical" if len(set(lines[start - 1 : stop])) == 1 else "similar"
    return f"[… {stop - start} {kind} lines cut: {start + 1}-{stop}]\n"


def _repeats(lines: Sequence[str], *, known_log: bool) -> Iterator[int]:
    """Copies of the line before. The mark gives their number, so even an error loses nothing."""
    copies = [at for at in range(1, len(lines)) if lines[at] == lines[at - 1]]
    for start, stop in _runs(copies):
        line = lines[start][:500]
        if stop - start >= _FEWEST_REPEATS - 1 and (_SENTENCE.fullmatch(line) or (known_log and _is_text(line))):
            yield from range(start, stop)


def _is_text(line: str) -> bool:
    return line.lstrip()[:1].isalpha() and " " in line.strip()


def _runs(positions: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Consecutive positions as half-open ranges."""
    start = 0
    for _, run in groupby(map(int.__sub__, positions, range(len(positions)))):
        length = len(list(run))
        yield positions[start], positions[start] + length
        start += length
