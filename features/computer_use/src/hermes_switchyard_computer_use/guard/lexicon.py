"""What a short text speaks of, in any of the languages that `training/computer_use` fitted."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum, auto
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard.storage.weights import read_weights

FITTED = Path(__file__).parents[1] / "data" / "lexicon.json"
VERSION = 1

_MARGIN = 0.1  # a language that fits this much worse than the best is still tried
_UNDERSTOOD = 0.85
_LAST_SHARED_LETTER = "\u052f"  # Latin, Greek and Cyrillic. The later scripts tell their language by letters alone
_HAN = re.compile("[\u3400-\u9fff]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_OPTIONAL_SPACE = re.compile("(?<=[\uac00-\ud7a3]) (?=[\uac00-\ud7a3])")  # Korean writers differ on these


class Concept(StrEnum):
    DESTROYS = auto()
    IS_FINAL = auto()
    PAYS = auto()
    TOTALS = auto()
    TRADES = auto()
    COOKIES = auto()
    IS_OPTIONAL = auto()
    DECLINES = auto()
    AGREES = auto()
    CONSENTS = auto()
    BROWSES = auto()
    CARTS = auto()
    ADVANCES = auto()
    IS_ROUTINE = auto()


class _Language(NamedTuple):
    fluent: bool
    """Enough of it was seen that finding no cue means something."""
    profile: frozenset[str]
    cues: Mapping[str, Sequence[str]]


@lru_cache(maxsize=4096)
def concepts(text: str) -> frozenset[Concept]:
    words = normalised(text)
    likely = []
    for pieces in _by_script(words):
        fits = _fits(pieces)
        least = max(fits.values(), default=0) - _MARGIN * len(pieces)
        likely += [_languages()[code] for code, fit in fits.items() if fit >= least]
    return frozenset(
        concept for concept in Concept if any(cue in words for language in likely for cue in language.cues[concept])
    )


@lru_cache(maxsize=256)
def is_understood(text: str) -> bool:
    """Whether it is in a language that was learned well. Text without letters is."""
    scripts = _by_script(normalised(text))
    known = sum(map(_best_fluent_fit, scripts))
    return known >= _UNDERSTOOD * sum(map(len, scripts))


def currencies() -> Mapping[str, Sequence[str]]:
    written: Mapping[str, Sequence[str]] = _fitted()["currencies"]
    return written


def normalised(text: str) -> str:
    """Lower-case words between `^` and `$`, so that a cue can hold the edge of a word or of the text."""
    letters = "".join(map(_letter, unicodedata.normalize("NFKC", text).casefold()))
    words = _OPTIONAL_SPACE.sub("", " ".join(letters.split()))
    return f"^ {words} $"


def sequences(word: str) -> Iterator[str]:
    """The pieces of a word by which its language is recognised."""
    if word[:1] > _LAST_SHARED_LETTER:
        return iter(_HANGUL.sub("가", _HAN.sub("字", word)))  # no corpus holds all of these
    edged = f"_{word}_"
    return (edged[at : at + 3] for at in range(len(word)))


@lru_cache(maxsize=8192)
def _letter(char: str) -> str:
    category = unicodedata.category(char)
    if category == "Cf" or char == "\u0307":  # invisible, or the dot that folding leaves on a Turkish İ
        return ""
    return char if category[0] in "LM" else " "


def _by_script(words: str) -> list[list[str]]:
    """The text's pieces, with those in ASCII apart where they are the loans of a text in another script."""
    all_words = words[1:-1].split()
    has_loans = any(not unicodedata.name(word[0], "").startswith("LATIN") for word in all_words)
    groups: list[list[str]] = [[], []]
    for word in all_words:
        groups[has_loans and word.isascii()] += sequences(word)
    return groups


def _fits(pieces: Sequence[str]) -> Counter[str]:
    """For each language, how many of the pieces occur in it."""
    return Counter(chain.from_iterable(map(_languages_with, pieces)))


def _best_fluent_fit(pieces: Sequence[str]) -> int:
    return max((fit for code, fit in _fits(pieces).items() if _languages()[code].fluent), default=0)


@lru_cache(maxsize=16384)
def _languages_with(piece: str) -> tuple[str, ...]:
    return tuple(code for code, language in _languages().items() if piece in language.profile)


@cache
def _languages() -> dict[str, _Language]:
    return {
        code: _Language(fitted["fluent"], frozenset(fitted["profile"].split()), fitted["cues"])
        for code, fitted in _fitted().items()
        if code != "currencies"
    }


@cache
def _fitted() -> dict[str, Any]:
    return read_weights(FITTED, version=VERSION, inputs={"concepts": list(Concept)})
