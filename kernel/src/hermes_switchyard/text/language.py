"""Whether a message is in English, by its script and by weights that `training/language/fit.py` fits."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from json import loads
from math import sqrt
from pathlib import Path

WEIGHTS = Path(__file__).with_name("language.json")
BIAS = ""

_READ_CHARS = 400
_IN_PATH = "[!-~\u00c0-\u024f]*"
_NOT_PROSE = re.compile(rf"`[^`]*`|{_IN_PATH}(?:[/\\_=@]|[a-zA-Z0-9]\.[a-zA-Z]){_IN_PATH}")
_LATIN_WORD = re.compile("[a-z\u00df-\u00f6\u00f8-\u024f\u1e00-\u1eff]+|[¿¡]")
_OTHER_SCRIPTS = 0.2  # the share of a message's letters, in bytes, that makes it another language's
_RUNS = (3, 4)


def is_english(text: str) -> bool:
    """Also true of what is in no language, such as a number or a command."""
    return _is_english(text[:_READ_CHARS])


@lru_cache(maxsize=64)
def _is_english(text: str) -> bool:
    if is_in_another_script(text):
        return False
    weights, found = _weights(), traits(text)
    return not found or weights[BIAS] + sum(weights.get(trait, 0) for trait in found) / sqrt(len(found)) <= 0


def is_in_another_script(text: str) -> bool:
    if text.isascii():
        return False
    letters = "".join(filter(str.isalpha, _prose(text)))
    return len(_LATIN_WORD.sub("", letters).encode()) > _OTHER_SCRIPTS * len(letters.encode())


def traits(text: str) -> set[str]:
    """Words, short runs of their letters, and letters that English lacks."""
    found = set()
    for word in _LATIN_WORD.findall(_prose(text)):
        edged = f" {word} "
        found.add(edged)
        found.update(edged[start : start + size] for size in _RUNS for start in range(len(edged) - size + 1))
        found.update(letter for letter in word if not letter.isascii())
    return found


def _prose(text: str) -> str:
    return _NOT_PROSE.sub(" ", unicodedata.normalize("NFKC", text)).lower()


@cache
def _weights() -> Mapping[str, float]:
    weights: dict[str, float] = loads(WEIGHTS.read_bytes())
    return weights
