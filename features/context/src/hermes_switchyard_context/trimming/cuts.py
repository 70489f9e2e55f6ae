"""Cutting a log's routine and repeated lines, and marking each cut with what it stands for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from attrs import frozen

from hermes_switchyard.text.ranking import terms

from .columns import pattern
from .templates import PASSED, PROGRESS, Kind, routine_lines

_SUMMARY_LINES = 3
_FEWEST_REPEATS = 4
_REPEATED: Kind = ("repeats of the line before", 0)
_BLANK: Kind = ("blank", 0)
_SENTENCE = re.compile(r"[^,|;\t\"]*?[^\W\d]{2} [^\W\d]{2}[^,|;\t\"]*")
_DIFF = re.compile(r"\n(?:@@ -\d|diff --git )")
_TERM = re.compile(r"\w{3,}")
_MOST_TERMS = 100
_MOST_ASKED = 50
_PATTERN_CHARS = 200


@frozen
class Trimmed:
    text: str
    lines: int
    lines_cut: int


def trim(log: str, *, known_log: bool = True, request: str = "") -> Trimmed:
    """Kept lines are unchanged and in order. Line numbers count from 1, as `str.splitlines` splits."""
    lines = log.splitlines()
    if _DIFF.search(log):
        return Trimmed(log, len(lines), 0)
    cuttable = dict.fromkeys(_repeats(lines, known_log=known_log), _REPEATED)
    cuttable |= routine_lines(lines, known_log=known_log)
    cuttable |= {at: _BLANK for at, line in enumerate(lines) if not line and at - 1 in cuttable}
    for at in (*_asked_about(lines, request), *range(len(lines) - _SUMMARY_LINES, len(lines))):
        cuttable.pop(at, None)

    ended = log.splitlines(keepends=True)
    pieces, position, lines_cut = [], 0, 0
    for start, stop in _runs(sorted(cuttable)):
        mark = _mark(lines, cuttable, start, stop)
        if sum(map(len, ended[start:stop])) > len(mark):
            pieces += [*ended[position:start], mark]
            position, lines_cut = stop, lines_cut + stop - start
    return Trimmed("".join([*pieces, *ended[position:]]), len(lines), lines_cut)


def _asked_about(lines: Sequence[str], request: str) -> Iterator[int]:
    """Lines that hold a word of the request, unless it is too common in the log to single any out."""
    wanted = [word for word in dict.fromkeys(_TERM.findall(request.lower())) if terms(word)][:_MOST_TERMS]
    lowered = [line.lower() for line in lines] if wanted else []
    for word in wanted:
        holding = [at for at, line in enumerate(lowered) if word in line]
        if len(holding) <= min(len(lines) / 4, _MOST_ASKED):
            yield from holding


def _mark(lines: Sequence[str], kinds: Mapping[int, Kind], start: int, stop: int) -> str:
    if len(set(lines[start - 1 : stop])) == 1:
        return f"[… {stop - start} identical lines cut: {start + 1}-{stop}]\n"
    by_kind: dict[Kind, dict[int, list[str]]] = defaultdict(dict)
    for at in range(start, stop):
        by_kind[kinds[at]][at] = lines[at].split()
    counts = [
        f"{len(rows)} {kind[0]}"
        if kind in (PASSED, PROGRESS, _REPEATED, _BLANK)
        else f"{len(rows)} like `{pattern(rows)[:_PATTERN_CHARS]}`"
        for kind, rows in by_kind.items()
    ]
    return f"[… {stop - start} similar lines cut: {start + 1}-{stop}] {', '.join(counts)}\n"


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
