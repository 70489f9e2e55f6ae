"""Sums of money and card numbers, which look much the same in every language."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache

from hermes_switchyard.text.scripts import UNSPACED, is_unspaced

from . import lexicon

_NUMBER = re.compile(r"\d(?:[\d.,'’٫٬]|\s(?=\d{3}\b))*|(?<!\d)[〇一二两三四五六七八九十百千万萬亿]+(?=[元円块圓])")
_WORD = rf"[^\s\d.,;:!?()/|*+–{UNSPACED}-]+"
_WORD_BEFORE = re.compile(rf"({_WORD})\.?\s?$")
_WORD_AFTER = re.compile(rf"-?\s?({_WORD})")
_REACH = 24
_SAVED_CARD = re.compile(r"(?i)[•*·●x]{3,}[\s-]?\d{4}\b|\b(?:visa|mastercard|amex)\b\D{0,16}\d{4}\b")


@lru_cache(maxsize=4096)
def count_amounts(text: str) -> int:
    return sum(_has_currency(text, *number.span()) for number in _NUMBER.finditer(text))


def shows_a_card(text: str) -> bool:
    return _SAVED_CARD.search(text) is not None


def _has_currency(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
    neighbours = before.rstrip()[-1:] + after.lstrip("- ")[:1]
    if any(unicodedata.category(char) == "Sc" for char in neighbours):
        return True
    symbols, names, unspaced = _currencies()
    leading, trailing = _WORD_BEFORE.search(before), _WORD_AFTER.match(after)
    if leading and leading[1] in symbols:
        return True
    if trailing and (trailing[1] in symbols or trailing[1].casefold() in names):
        return True
    return after.lstrip(" 万萬千만천").startswith(unspaced)


@cache
def _currencies() -> tuple[frozenset[str], frozenset[str], tuple[str, ...]]:
    symbols, names = lexicon.currencies()["symbols"], lexicon.currencies()["names"]
    return frozenset(symbols), frozenset(names), tuple(filter(is_unspaced, [*symbols, *names]))
