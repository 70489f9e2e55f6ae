"""Which words are English or programmers' terms, by the lists that `training/words/build.py` makes."""

from __future__ import annotations

from functools import cache, lru_cache
from pathlib import Path

from ..text.ranking import terms

FOLDER = Path(__file__).with_name("words")
LONGER_THAN_WORDS = 20


def stem(word: str) -> str:
    """Empty for a stop word."""
    return "".join(terms(word.lower()))


@lru_cache(maxsize=16_384)
def is_common(word: str) -> bool:
    return word.isalpha() and (word.lower() in _stems("common") or stem(word) in _stems("common"))


def is_known(word: str) -> bool:
    return is_common(word) or (word.isalpha() and stem(word) in _stems("known"))


@cache
def _stems(name: str) -> frozenset[str]:
    return frozenset(["", *(FOLDER / f"{name}.txt").read_text("utf-8").split()])
