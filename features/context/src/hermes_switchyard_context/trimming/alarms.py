"""Lines that are never routine, however many like them there are."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, count

_STEMS = (
    "err|warn|fail|fatal|panic|exception|traceback|critical|abort|crash|segfault|deprecat|denied|refused|invalid"
    "|unable|cannot|could not|n't|not ok|not found|no such|missing|timeout|timed out|killed|conflict|vulnerab"
    "|corrupt|mismatch|unexpected|xpass|flaky|retry|leak|severe|note:|notice|hint:|assert|fehler"
)
_SIGN = re.compile("[✗✘✕✖×❌⚠●]|错误|警告|失败|エラー|[Оо]шибк")
_CLUES = _STEMS.encode().split(b"|")
_LETTERS = bytes(byte if bytes([byte]).islower() else ord(" ") for byte in range(256))
# A word of its own: `test_errors`, `-Werror` and `http-errors` are names.
_WORD = re.compile(rf"(?:(?<![\w/\\-])(?<!\w\.)|(?<=\b[xX])|(?=n't))(?i:{_STEMS})[a-zA-Z]*+(?![_/\\-]|\.\w)")
_EXCEPTION = re.compile(r"(?:Error|Warning|Exception)(?::(?!:)|\s|$)")
_DIAGNOSIS = re.compile(
    r"\s*+(?:File \".*\", line \d|at \S.*[:(]|#\d+ +0x|[EW]:? |> (?!Task :)|--> |\d* *\| "  # frames and quoted source
    r"|[\d.]+s (?:call|setup|teardown) "  # the slowest tests, listed on request
    r"|[^\s:(]++(?<=[a-zA-Z])(?::\d+:|\(\d+,\d+\):))"  # a finding at a place in a file
)


def alarming(lines: Sequence[str], words: Iterable[str]) -> list[str]:
    """The lines that are errors, warnings, stack frames or findings. `words` are their distinct words."""
    found = set(compress(count(), map(_DIAGNOSIS.match, lines)))
    found.update([at for at, line in enumerate(lines) if not line.isascii() and _SIGN.search(line)])
    for at, clue in _clues(lines, words):
        if at not in found and _is_alarm(lines[at], clue):
            found.add(at)
    return [lines[at] for at in found]


def _clues(lines: Sequence[str], words: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each line's position with a clue in it. Searching for each is several times faster than one pattern."""
    text = "\n".join(lines).encode("ascii", "replace").lower()  # one byte a character
    ends = list(accumulate([len(line) + 1 for line in lines]))
    vocabulary = b" ".join(set(" ".join(words).encode().lower().translate(_LETTERS).split()))
    for clue in _CLUES:
        offset = text.find(clue) if all(word in vocabulary for word in clue.translate(_LETTERS).split()) else -1
        while offset >= 0:
            at = bisect(ends, offset)
            yield at, clue.decode()
            offset = text.find(clue, ends[at])


def _is_alarm(line: str, clue: str) -> bool:
    if _EXCEPTION.search(line):
        return True
    return any(_WORD.match(line, found.start()) for found in re.finditer(clue, line, re.IGNORECASE))
