"""Finding a log's routine lines: those that fill in a template which the log uses over and over.

A word that the log uses often is part of a template. Numbers, paths and other words are what fills it in.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import median_low

from .alarms import alarming

Template = tuple[str, ...]

VALUE, NAME = "<value>", "<name>"
PASSED: Template = ("passed",)
PROGRESS: Template = ("progress",)

_FEWEST = 4
_PLENTY = 30
_BURST_GAP = 8  # a template that comes round more slowly than this must be plentiful
_AFTERMATH = 20  # lines after an alarm that may be its explanation

_IS_VALUE = re.compile(r"[\\_@]|\w(?:\.|::)\w|^\W+$")
_START = re.compile(
    r"\s*+(?:(?P<json>[\"{}\]]|\[\s*+(?:$|[\"{\[])|\[?(?:(?:-?\.?0[0.]*+|true|false|null)[, \]]*+)++$)"
    # A test's title is free text, so passes are known by their verdict.
    r"|[✓✔√] |ok 0+ [^#]*+$|# Subtest: |=== (?:RUN|PAUSE|CONT) |--- PASS: |\[ +(?:RUN|OK) +\] "
    r"|(?<=  )(?:---|\.\.\.|duration_ms: [0.]+|type: 'test')$)"
)
_PASSED = re.compile(r" PASSED *+(?:\[ *0+%\])?$")
_BAR = re.compile(r"[━█░▒■]{3}|[#=]{3}[ >\]]* *[0.]+%|0% *\[[#=> .]+\]|(?:^| )\.++ +\[ *0+%\]$|^\.{10,}$")
_BAR_CHARS = 300
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
# A level comes early. An activity comes first, bar a time or a counter: further in, `Running` is a table's cell.
_LOG_LINE = re.compile(
    r"[^\t]{0,60}?(?:\b(?:INFO|DEBUG|TRACE|VERBOSE)\b[]: ]|\[(?:info|debug)]|level=(?:info|debug)"
    r"|\b[Cc]ompil(?:ing|ed))"
    r"|(?:\[[\w :/.-]++]|[\d\W]|(?<=\d)[TZ])*+(?i:step \d+/\d|progress\b|built "
    r"|(?:build|link|install|download|fetch|collect|unpack|extract|copy|resolv|receiv|generat|process|prepar"
    r"|runn|check|load|upload|pull|wait|bundl|test)(?:ing|ed) )"
)
_TEST_RUN = re.compile(r"\d (?:passed in|passed,|passed;|passing|tests)|^\W+ (?:pass|tests) \d|PASS|\.\.\. ok$")
_SUMMARY_LINES = 50
_FAR_LONGER = 3  # digits


def routine_lines(lines: Sequence[str], *, known_log: bool) -> set[int]:
    """The positions of lines that say nothing new. Unless `known_log`, only lines worded like a log qualify."""
    forms = _forms(lines)
    roles = _roles(forms, often=min(max(_FEWEST, len(lines) // 50), _PLENTY))
    ran_tests = any(map(_TEST_RUN.search, lines[-_SUMMARY_LINES:]))
    aftermath: set[int] = set()
    for form in alarming(list(forms), roles):
        for at in forms.pop(form):
            aftermath.update(range(at, at + _AFTERMATH))

    routine: set[int] = set()
    for template, positions in _templates(forms, roles).items():
        if not (len(positions) >= _FEWEST and _is_wording(template) and _recurs(positions)):
            continue
        if template in (PASSED, PROGRESS):
            if known_log or ran_tests or template == PROGRESS:
                routine.update(positions[1:])
        # What only ever follows an alarm is part of its explanation.
        elif _LOG_LINE.match(lines[positions[0]]) or (known_log and len(set(positions) - aftermath) >= _FEWEST):
            routine.update(positions[1:])
            routine.difference_update(_outliers(positions, lines))
    return routine


def _forms(lines: Sequence[str]) -> dict[str, list[int]]:
    """Lines with every digit made 0, and where each stands. Most logs have far fewer forms than lines."""
    zeroed = "\n".join(lines).encode(errors="replace").translate(_ZEROS).decode()
    forms: dict[str, list[int]] = {}
    for at, form in enumerate(zeroed.split("\n")):
        forms.setdefault(form, []).append(at)
    return forms


def _roles(forms: Mapping[str, list[int]], often: int) -> dict[str, str]:
    uses = Counter(
        " ".join([f"{form} " * min(len(at), often) if len(at) > 1 else form for form, at in forms.items()]).split()
    )
    roles = dict.fromkeys(uses, VALUE)
    for word in [word for word in uses if "0" not in word and "/" not in word]:  # most values, without a pattern
        if not _IS_VALUE.search(word):
            roles[word] = word if uses[word] >= often else NAME
    return roles


def _templates(forms: Mapping[str, list[int]], roles: Mapping[str, str]) -> dict[Template, list[int]]:
    found: dict[Template, list[int]] = defaultdict(list)
    role = roles.__getitem__
    for form, positions in forms.items():
        start = _START.match(form)
        if start and start.lastgroup == "json":
            continue
        if start or form.endswith("... ok") or (" PASSED" in form and _PASSED.search(form)):
            found[PASSED] += positions
        else:
            template = tuple(map(role, form.split()))
            measured = "%" in form or (not form.isascii() and "0/0" in form) or form.startswith(".")
            is_bar = measured and template.count(NAME) <= 1 and _BAR.search(form[:_BAR_CHARS])
            found[PROGRESS if is_bar else template] += positions
    return {template: sorted(positions) for template, positions in found.items()}


def _is_wording(template: Template) -> bool:
    """Rows of bare values are a table, and a line of mostly unusual words is prose."""
    names = template.count(NAME)
    fixed = len(template) - names - template.count(VALUE)
    return fixed > 0 and names <= min(fixed, 2)


def _recurs(positions: Sequence[int]) -> bool:
    return len(positions) >= _PLENTY or median_low(b - a for a, b in pairwise(positions)) <= _BURST_GAP


def _outliers(positions: Sequence[int], lines: Sequence[str]) -> Iterator[int]:
    """Lines with an odd value where nearly all agree, such as one 503 among 200s, or a number far above the rest."""
    words = " ".join([lines[at] for at in positions]).split()
    total = len(positions)
    width, few = len(words) // total, max(2, total // 100)
    for place in range(width):
        column = words[place::width]
        if 1 < len(set(column)) <= total // 10:
            counts = Counter(column)
            if max(counts.values()) > total / 3:
                yield from (at for at, value in zip(positions, column, strict=True) if counts[value] <= few)
        if column[0][0].isdigit():
            sizes = sorted(map(len, column))
            if sizes[-1] >= (huge := sizes[-few - 1] + _FAR_LONGER):
                yield from (at for at, value in zip(positions, column, strict=True) if len(value) >= huge)
