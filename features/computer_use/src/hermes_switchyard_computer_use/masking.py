"""Replace the caller's values wherever a page or window echoes them."""

from __future__ import annotations

import html
import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from urllib.parse import quote

_FRAGMENT = 12  # this many letters in a row give a longer value away
_SHORT = 4  # a value of fewer letters is an echo only as a word of its own
_REDACTED = r"\[REDACTED\]|\*{3}"

Redact = Callable[[str], str]


def placeholder(position: int) -> str:
    return f"[value {position + 1}]"


class Masker:
    """Compares letters and digits alone, so an echo is found in another case, spacing or slug, or cut short."""

    def __init__(self, values: Sequence[str], redact: Redact = str) -> None:
        self._redact = redact
        self._values = [_letters(value) or value for value in values]
        self._fragments: dict[str, int] = {}
        self._symbols: dict[str, int] = {}
        for position, value in enumerate(values):
            # Redaction comes first, and may leave only parts of a value.
            for spelling in {*_spellings(value), *filter(_letters, re.split(_REDACTED, redact(value)))}:
                if letters := _letters(spelling):
                    for start in range(max(len(letters) - _FRAGMENT, 0) + 1):
                        self._fragments.setdefault(letters[start : start + _FRAGMENT], position)
                elif spelling.strip():
                    self._symbols.setdefault(spelling.strip(), position)

    def __call__(self, text: str) -> str:
        if not (self._values and any(self._echoes(text))):
            return text
        text = self._redact(text)  # masking a value such as "password" would hide the secret after it from redaction
        pieces, done = [], 0
        for start, end, position in sorted(self._echoes(text), key=lambda echo: (echo[0], -echo[1])):
            if start >= done:
                pieces += [text[done:start], placeholder(position)]
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def name_of(self, content: str) -> str:
        """What to call a field's content, which is never sent."""
        letters = _letters(content) or content
        return placeholder(self._values.index(letters)) if letters in self._values else "other text"

    def _echoes(self, text: str) -> Iterator[tuple[int, int, int]]:
        yield from self._cut_echoes(text)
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

    def _cut_echoes(self, text: str) -> Iterator[tuple[int, int, int]]:
        """The start of a value before an ellipsis, however short."""
        for ellipsis in re.finditer(r"\s?(?:…|\.{3,})", text):
            end = ellipsis.start()
            for start in range(max(end - 2 * _FRAGMENT, 0), end):
                letters = _letters(text[start:end])
                if len(letters) > 1 and _letters_of(text[start]) and not _in_word(text[start - 1 : start]):
                    yield from ((start, end, at) for at, value in enumerate(self._values) if value.startswith(letters))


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
