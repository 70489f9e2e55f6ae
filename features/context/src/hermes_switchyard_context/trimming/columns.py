"""Comparing like lines word by word: which of them differ in something that matters, and what the rest say."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

Rows = Mapping[int, Sequence[str]]
"""The words of lines that have equally many, by position."""

_FEW_VALUES = 8
_EXTREMES = 2
_QUANTITY = re.compile(r"\D*?((?:(?<!\w)-)?\d[\d,]*+(?:\.\d+)?(?:e[-+]?\d+)?)\D*")
_CLOCK = re.compile(r"\d:\d\d:\d\d")
_PATH = re.compile(r"[a-zA-Z.]/[a-zA-Z_.].*/")
_NUMBER = re.compile(r"\d[\d,.]*")
_PLAIN_WORD = re.compile(r"\W*[^\W\d_]+\W*")


def routine(rows: Rows) -> list[int]:
    """The rows that have the usual outcome, but for the first of them and those with a column's extremes."""
    differing = {at for column in _columns(rows) for at in _differing(column)}
    usual = {at: words for at, words in rows.items() if at not in differing}
    columns = _columns(usual)
    if not usual or _is_prose(columns):
        return []
    notable = {min(usual), *(at for column in columns for at in extremes(column))}
    return [at for at in usual if at not in notable]


def extremes(column: Mapping[int, str]) -> list[int]:
    """Where the least and the greatest quantities stand. Of a counter, that is only its two ends."""
    amounts = _amounts(column)
    ranked = sorted(amounts, key=amounts.__getitem__)
    if len(set(amounts.values())) < 2:
        return []
    each_end = 1 if ranked == list(amounts) else _EXTREMES
    return [*ranked[:each_end], *ranked[-each_end:]]


def pattern(rows: Rows) -> str:
    """The words that the rows share, a range for each quantity, and `*` for anything else."""
    return " ".join(map(_described, _columns(rows)))


def _columns(rows: Rows) -> list[dict[int, str]]:
    return [dict(zip(rows, words, strict=True)) for words in zip(*rows.values(), strict=True)]


def _differing(column: Mapping[int, str]) -> Iterator[int]:
    """A column of few values, or with a usual one, is an outcome. So is the form of a number: `nan` among losses."""
    counts = Counter(column.values())
    usual, times = counts.most_common(1)[0]
    if len(counts) == 1 or _CLOCK.search(usual):
        return
    if len(counts) <= _FEW_VALUES or times > len(column) / 3:
        others = {at: word for at, word in column.items() if word != usual}
        # A path is a subject and no outcome, so one line for each is enough.
        yield from {word: at for at, word in others.items()}.values() if _PATH.search(usual) else others
        return
    forms = dict(zip(column, _NUMBER.sub("0", " ".join(column.values())).split(" "), strict=True))
    usual, times = Counter(forms.values()).most_common(1)[0]
    if times > len(column) / 2:
        yield from (at for at, form in forms.items() if form != usual)


def _is_prose(columns: Sequence[Mapping[int, str]]) -> bool:
    """A template has a name or two filled in, among words that stay."""
    worded = [set(column.values()) for column in columns if all(map(_PLAIN_WORD.fullmatch, column.values()))]
    names = sum(len(words) > 1 for words in worded)
    return names > min(len(worded) - names, 2)


def _amounts(column: Mapping[int, str]) -> dict[int, float]:
    """Empty unless every word holds one number."""
    amounts = {}
    for at, word in column.items():
        if not (quantity := _QUANTITY.fullmatch(word)):
            return {}
        amounts[at] = float(quantity[1].replace(",", ""))
    return amounts


def _described(column: Mapping[int, str]) -> str:
    if len(words := set(column.values())) == 1:
        return words.pop()
    if amounts := _amounts(column):
        least, greatest = min(amounts, key=amounts.__getitem__), max(amounts, key=amounts.__getitem__)
        return f"{column[least]}…{column[greatest]}"
    return "*"
