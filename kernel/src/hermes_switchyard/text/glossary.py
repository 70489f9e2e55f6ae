"""Plain English for common words of other languages, for abbreviations and for file extensions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from .scripts import fold, is_unspaced

_SHORTEST_PREFIX = 3
_LONGEST_UNSPACED_FORM = 10


class Gloss(NamedTuple):
    form: str
    """As the glossary has it."""
    english: str


def glosses(word: str, *, inflected: bool = True) -> list[Gloss]:
    """What `word` may mean. Without `inflected`, which suits a word that may be English, only whole forms match."""
    entries = _entries()
    return [gloss for form in _forms(fold(word), inflected) for gloss in entries.get(form, ())]


def _forms(word: str, inflected: bool) -> Iterator[str]:
    if is_unspaced(word):
        yield from re.findall("[a-z0-9]+", word)
        for start in range(len(word)):
            if not word[start].isascii():
                last = min(start + _LONGEST_UNSPACED_FORM, len(word))
                yield from (word[start:end] for end in range(start + 1, last + 1))
        return
    yield word
    if inflected:
        yield from (f"{word[:size]}*" for size in range(_SHORTEST_PREFIX, len(word) + 1))


@cache
def _entries() -> Mapping[str, list[Gloss]]:
    entries = defaultdict(list)
    for line in files(__package__).joinpath("glossary.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            english, forms = line.split(": ")
            for form in forms.split():
                entries[fold(form)].append(Gloss(form, english))
    return dict(entries)
