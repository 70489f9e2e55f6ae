"""Writing systems: which put no space between words, and one spelling for a word however it was typed."""

from __future__ import annotations

import re
import unicodedata

UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff"
"""For a character class. Thai, Lao, Myanmar, Khmer, kana and Han are not spaced, and Hangul carries its particles."""

MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
"""For a character class. Accents and the Hebrew, Arabic and Indic vowel signs, which `\\w` leaves out."""

_UNSPACED = re.compile(f"[{UNSPACED}]")
_ACCENT = re.compile("[\u0300-\u036f]")


def is_unspaced(text: str) -> bool:
    """Whether any of `text` is in a script where a word's edges do not show."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def fold(word: str) -> str:
    """In lower case, without accents."""
    if word.isascii():
        return word.lower()
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", unaccented)
