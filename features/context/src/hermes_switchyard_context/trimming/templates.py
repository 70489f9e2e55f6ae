"""Finding a log's routine lines: those that are like many others and have their usual outcome."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import median_low

from . import columns
from .alarms import alarming

Kind = tuple[str, int]
"""What like lines share: their first plain word and their number of words."""

PASSED: Kind = ("passing tests", 0)
PROGRESS: Kind = ("progress bars", 0)

_FEWEST = 4
_PLENTY = 30
_BURST_GAP = 8  # a kind of line that comes round more slowly than this must be plentiful
_AFTERMATH = 20  # lines after an alarm that may be its explanation
_SUMMARY_LINES = 50
_LONGEST = 2_000
_MOST_KINDS = 100
_PEER = 0.9  # kinds about as common as each other are steps of one routine

_DATA = re.compile(
    r"\s*+(?:[\"{}\]|]|\[\s*+(?:$|[\"{\[])|\[?(?:(?:-?[\d.]++|true|false|null)[, \]]*+)++$)"  # JSON, or a table's row
    r"|[^,;]*+[,;]\S[^,;]*+[,;]\S"  # CSV
)
# A test's title is free text, so passes are known by their verdict.
_PASS_START = re.compile(
    r"\s*+(?:[✓✔√] |ok \d+ [^#]*+$|# Subtest: |=== (?:RUN|PAUSE|CONT) |--- PASS: |\[ +(?:RUN|OK) +\] "
    r"|(?<=  )(?:---|\.\.\.|duration_ms: [\d.]+|type: 'test')$)"
)
_PASS_END = re.compile(r" (?:PASSED *+(?:\[ *\d+%\])?|\.\.\. ok)$")
_DURATION = re.compile(r"(?:\(|duration_ms: )([\d.]+) ?(?:m?s\))?$")
_BAR = re.compile(r"[━█░▒■]{3}|[#=]{3}[ >\]]* *[\d.]+%|\d% *\[[#=> .]+\]|(?:^| )\.++ +\[ *\d+%\]$|^\.{10,}$")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_WORD = re.compile(r"(?<!\S)[\[(]?[^\W\d_]{2,}+[\]):,]?(?!\S)")
_FLAG = re.compile(r" --?[a-zA-Z]+")  # a command that a build echoes may have no plain word
# A level comes early. An activity comes first, bar a time or a counter: further in, `Running` is a table's cell.
_LOG_LINE = re.compile(
    r"[^\t]{0,60}?(?:\b(?:INFO|DEBUG|TRACE|VERBOSE)\b[]: ]|\[(?:info|debug)]|level=(?:info|debug))"
    r"|(?:\[[\w :/.-]++]|[^\w,;|\t]|\d|(?<=\d)(?:[TZ]|,\d))*+(?i:step \d+/\d|progress\b|built "
    r"|(?:build|compil|link|install|download|fetch|collect|unpack|extract|copy|resolv|receiv|generat|process|prepar"
    r"|runn|check|load|upload|pull|wait|bundl|test)(?:ing|ed) )"
)
_TEST_RUN = re.compile(r"\d (?:passed in|passed,|passed;|passing|tests)|^\W+ (?:pass|tests) \d|PASS|\.\.\. ok$")


def routine_lines(lines: Sequence[str], *, known_log: bool) -> dict[int, Kind]:
    """The positions of lines that say nothing new. Unless `known_log`, only lines worded like a log qualify."""
    forms = _forms(lines)
    alarms = [at for form in alarming(list(forms), " ".join(forms).split()) for at in forms.pop(form)]
    aftermath = {after for at in alarms for after in range(at, at + _AFTERMATH)}
    ran_tests = known_log or any(map(_TEST_RUN.search, lines[-_SUMMARY_LINES:]))
    alike: dict[Kind, list[int]] = defaultdict(list)
    for form, positions in forms.items():
        if kind := _kind(form):
            alike[kind] += positions

    routine: dict[int, Kind] = {}
    for kind, positions in _usual(alike, lines):
        # What only ever follows an alarm is part of its explanation.
        stands_alone = known_log and len(set(positions) - aftermath) >= _FEWEST
        if kind == PROGRESS:
            routine.update(dict.fromkeys(positions[1:-1], kind))
        elif kind == PASSED and ran_tests:
            routine.update(dict.fromkeys(_unremarkable_passes(lines, positions), kind))
        elif kind != PASSED and (stands_alone or _LOG_LINE.match(lines[positions[0]])):
            routine.update(dict.fromkeys(columns.routine({at: lines[at].split() for at in positions}), kind))
    return routine


def _forms(lines: Sequence[str]) -> dict[str, list[int]]:
    """Lines with every digit made 0, and where each stands. Most logs have far fewer forms than lines."""
    zeroed = "\n".join(lines).encode(errors="replace").translate(_ZEROS).decode()
    forms: dict[str, list[int]] = {}
    for at, form in enumerate(zeroed.split("\n")):
        forms.setdefault(form, []).append(at)
    return forms


def _kind(line: str) -> Kind | None:
    """`None` for data, and for a line without a word."""
    if len(line) > _LONGEST:
        return None
    if _PASS_START.match(line) or _PASS_END.search(line):
        return PASSED
    if _DATA.match(line):
        return None
    if ("%" in line or not line.isascii() or line.startswith(".")) and _BAR.search(line) and not _WORD.search(line):
        return PROGRESS
    word = _WORD.search(line) or _FLAG.search(line)
    return (word[0], len(line.split())) if word else None


def _unremarkable_passes(lines: Sequence[str], positions: Sequence[int]) -> set[int]:
    durations = {at: found[1] for at in positions if (found := _DURATION.search(lines[at]))}
    return set(positions[1:]).difference(columns.extremes(durations))


def _usual(alike: Mapping[Kind, list[int]], lines: Sequence[str]) -> Iterator[tuple[Kind, list[int]]]:
    """The kinds that recur, but for one that is worded like a commoner kind, and so is its other outcome."""
    in_order = ((kind, sorted(positions)) for kind, positions in alike.items())
    recurring = [(kind, positions) for kind, positions in in_order if _recurs(positions)]
    commoner: list[tuple[set[str], list[int]]] = []
    for kind, positions in sorted(recurring, key=lambda entry: -len(entry[1]))[:_MOST_KINDS]:
        words = set(_LETTERS.findall(lines[positions[0]])) & set(_LETTERS.findall(lines[positions[-1]]))
        is_exception = any(
            len(words & theirs) >= max(len(theirs) / 2, 1) and len(positions) < len(others) * _PEER
            for theirs, others in commoner
        )
        commoner.append((words, positions))
        if kind in (PASSED, PROGRESS) or not is_exception:
            yield kind, positions


def _recurs(positions: Sequence[int]) -> bool:
    if len(positions) < _FEWEST:
        return False
    return len(positions) >= _PLENTY or median_low(b - a for a, b in pairwise(positions)) <= _BURST_GAP
