"""Questions about the latest entry of a log."""

from __future__ import annotations

import re

from .passages import Passage, split
from .sources import Source

LATEST = re.compile(
    r"""(?ix)\b(?:latest|newest|most\ recent(?:ly)?|final|last(?!\ (?:night|hour|week|month|year|\w+day)\b|\W*$))\b
    |\b(?:[úu]ltim[oa]|derni[eè]re?|letzte[nrs]?|neueste[nrs]?|terakhir|последн\w+|آخر|cuối\ cùng|mới\ nhất|en\ son)\b
    |最新|最后|最後|마지막|최신"""
)
ANY_ENTRY = re.compile(r"(?i)(?:log(?:ged)?|entry|line|record|row|event|message|thing|time|written|item)")
"""Words that every entry answers to."""

_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_END_CHARS = 2_000
_ENTRY_CHARS = 8_000


def is_newest_first(source: Source) -> bool:
    first, last = _DATE.search(source.text, 0, _END_CHARS), _DATE.findall(source.text[-_END_CHARS:])
    return bool(first and last and first[0] > last[-1])


def latest_entry(source: Source) -> Passage:
    if is_newest_first(source):
        entries = split(source, 0, min(_ENTRY_CHARS, len(source.text)))
        return next((entry for entry in entries if _DATE.search(entry.text)), entries[0])  # not a table's heading
    text = source.text.rstrip()
    return split(source, text.rfind("\n", 0, max(len(text) - _ENTRY_CHARS, 0)) + 1)[-1]
