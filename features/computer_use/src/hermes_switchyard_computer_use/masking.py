"""Replace the caller's values wherever a page or window echoes them."""

from __future__ import annotations

import html
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from urllib.parse import quote

from hermes_switchyard.text.ranking import STOP_WORDS
from hermes_switchyard.text.scripts import MARKS, is_unspaced

_FRAGMENT = 12  # this many letters in a row give a longer value away
_SHORT = 4  # a value of fewer letters is an echo only as a word of its own
_REDACTED = r"\[REDACTED\]|\*{3}"
_WORD = re.compile(rf"(?:[^\W_]|[{MARKS}])+")
_COMMON = STOP_WORDS | {"com", "org", "net", "www", "http", "https"}
_DATE_FORMS = ("%d%m%Y", "%m%d%Y", "{day} %B %Y", "%B {day} %Y", "{day} %b %Y", "%b {day} %Y", "{day} {month} %Y")

Redact = Callable[[str], str]


def placeholder(position: int) -> str:
    return f"[value {position + 1}]"


class Masker:
    """Compares letters and digits alone, so an echo is found in another case, spacing or slug, cut short or in part."""

    def __init__(self, values: Sequence[str], redact: Redact = str) -> None:
        self._redact = redact
        self._values = [_letters(value) or value for value in values]
        self._fragments: dict[str, int] = {}
        self._symbols: dict[str, int] = {}
        self._parts: dict[str, int] = {}
        for position, value in enumerate(values):
            self._parts = dict.fromkeys(_parts_of(value), position) | self._parts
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

    def spare(self, labels: Iterable[str]) -> None:
        """These were there before anything was typed. A "Send" in a message must not hide the Send button."""
        if self._parts:
            for word in _WORD.findall(" ".join(labels)):
                self._parts.pop(_letters(word), None)

    def name_of(self, content: str) -> str:
        """What to call a field's content, which is never sent."""
        letters = _letters(content) or content
        return placeholder(self._values.index(letters)) if letters in self._values else "other text"

    def _echoes(self, text: str) -> Iterator[tuple[int, int, int]]:
        yield from self._cut_echoes(text)
        yield from self._part_echoes(text)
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

    def _part_echoes(self, text: str) -> Iterator[tuple[int, int, int]]:
        """One word of a longer value, such as the first name in a greeting."""
        if not self._parts:
            return
        for word in _WORD.finditer(text):
            if (letters := _letters(word[0])) in self._parts:
                yield *word.span(), self._parts[letters]
        for part in filter(is_unspaced, self._parts):
            yield from ((*found.span(), self._parts[part]) for found in re.finditer(re.escape(part), text))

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
    in_addresses = {encoded, encoded.replace("%20", "+"), quote(encoded)}
    return {value, html.escape(value), json.dumps(value)[1:-1], *in_addresses, *_as_a_date(value)}


def _as_a_date(value: str) -> set[str]:
    """A date field takes its value in ISO form, and a page seldom shows it so."""
    try:
        day = date.fromisoformat(value)
    except ValueError:
        return set()
    return {day.strftime(form.format(day=day.day, month=day.month)) for form in _DATE_FORMS}


def _parts_of(value: str) -> Iterator[str]:
    words = _WORD.findall(value)
    for word in words:
        letters = _letters(word)
        if is_unspaced(word):
            yield word
            if len(word) <= _SHORT:  # a name, whose family name and given name are not set apart
                yield from (word[at : at + 2] for at in range(len(word) - 1))
        elif len(words) > 1 and letters not in _COMMON and len(letters) >= (2 if word.istitle() else 3):
            yield letters


def _letters(text: str) -> str:
    return "".join(map(_letters_of, text))


@lru_cache(maxsize=8192)
def _letters_of(char: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", char).casefold()))
