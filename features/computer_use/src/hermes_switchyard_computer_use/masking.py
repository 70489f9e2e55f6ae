"""Replace the caller's values wherever a page or window echoes them."""

from __future__ import annotations

import html
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import quote

_FRAGMENT = 12  # this many letters in a row give a longer value away
_SHORT = 4  # a value of fewer letters is an echo only as a word of its own


def placeholder(position: int) -> str:
    return f"[value {position + 1}]"


class Masker:
    """Compares letters and digits alone, so an echo is found in another case, spacing or slug, or cut short."""

    def __init__(self, values: Sequence[str]) -> None:
        self._fragments: dict[str, int] = {}
        self._symbols: dict[str, int] = {}
        for position, value in enumerate(values):
            for spelling in _spellings(value):
                if letters := _letters(spelling):
                    for start in range(max(len(letters) - _FRAGMENT, 0) + 1):
                        self._fragments.setdefault(letters[start : start + _FRAGMENT], position)
                elif spelling.strip():
                    self._symbols.setdefault(spelling.strip(), position)

    def __call__(self, text: str) -> str:
        if not (self._fragments or self._symbols):
            return text
        pieces, done = [], 0
        for start, end, position in sorted(self._echoes(text), key=lambda echo: (echo[0], -echo[1])):
            if start >= done:
                pieces += [text[done:start], placeholder(position)]
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def _echoes(self, text: str) -> Iterator[tuple[int, int, int]]:
        for symbols, position in self._symbols.items():
            yield from ((*found.span(), position) for found in re.finditer(re.escape(symbols), text))
        letters = _letters(text)
        found = [
            (at, fragment)
            for size in {len(fragment) for fragment in self._fragments}
            for at in range(len(letters) - size + 1)
            if (fragment := letters[at : at + size]) in self._fragments
        ]
        offsets = [at for at, char in enumerate(text) for _ in _letters_of(char)] if found else []
        for at, fragment in found:
            start, end = offsets[at], offsets[at + len(fragment) - 1] + 1
            if _is_echo(text, start, end, len(fragment)):
                yield start, end, self._fragments[fragment]


def _is_echo(text: str, start: int, end: int, size: int) -> bool:
    """Tell "Rome" in "to Rome" from the same letters in "from England"."""
    begins_a_word = not _in_word(text[start - 1 : start])
    if size < _SHORT:
        return begins_a_word and not _in_word(text[end : end + 1])
    return size == _FRAGMENT or begins_a_word or not re.search(r"\s", text[start:end]) or not text.isascii()


def _in_word(char: str) -> bool:
    return char.isascii() and char.isalnum()


def _spellings(value: str) -> set[str]:
    encoded = quote(value, safe="", errors="replace")
    return {value, encoded, encoded.replace("%20", "+"), quote(encoded), html.escape(value), json.dumps(value)[1:-1]}


def _letters(text: str) -> str:
    return "".join(map(_letters_of, text))


@lru_cache(maxsize=8192)
def _letters_of(char: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", char).casefold()))
