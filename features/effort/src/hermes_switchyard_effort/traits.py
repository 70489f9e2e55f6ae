"""A message as the heads see it: its words, word families and shape."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from math import hypot
from zlib import crc32

from hermes_switchyard.text.courtesy import COURTESIES
from hermes_switchyard.text.scripts import MARKS, UNSPACED, is_unspaced

_TOKEN = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[{MARKS}])+|[^\s\w'’\"`.,])")
_LONGEST_RUN = 3  # where a word's edges do not show, text is read in runs of up to this many characters
_SHAPES = {
    "code": re.compile(r"```|[{;]\s*\n|Traceback"),
    "formula": re.compile(r"\\[a-z]{2}|\^|\$[a-z(\\]"),
    "path": re.compile(r"\w\.[a-z]{1,4}\b|\w/\w"),
    "drive": re.compile(r"(?<!\S)[c-h]:(?!\S)"),
    "quote": re.compile(r"[\"“«「`]|(?<!\w)'\w"),
    "lines": re.compile(r"\n"),
    "clauses": re.compile(r"[,.!?;:]\s+\w|[，。、！]\w"),
    "sequel": re.compile(r"\b(?:then|now|also|and|next)\b"),
}
_SIZES = (0, 7, 13, 21, 33, 51, 81, 121, 181)  # in bytes, which even out scripts better than characters do
_WEIGHTS = {"word": 1.0, "pair": 0.6, "family": 1.7, "opens": 1.0, "shape": 0.8, "size": 0.7}
_LONGEST_WORD = 24


def words_of(text: str) -> list[str]:
    words = []
    for run, word in _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if run:
            for start in range(len(run)):
                last = min(start + _LONGEST_RUN, len(run))
                words += [run[start:end] for end in range(start + 1, last + 1)]
        else:
            words.append("0" * min(len(word), 3) if word.isdecimal() else word[:_LONGEST_WORD])
    return words


@lru_cache(maxsize=4096)
def families_of(word: str) -> frozenset[str]:
    cues = _cues()
    spellings = [word, *(word[:end] + "*" for end in range(2, len(word) + 1))]
    return frozenset(family for spelling in spellings for family in cues.get(spelling, ()))


def families_in(text: str) -> set[str]:
    return {family for word in words_of(text) for family in families_of(word)}


def traits_of(text: str) -> dict[int, float]:
    """A sparse vector of unit length. Words that no example has still count in that length, and so add doubt."""
    words, size = words_of(text), len(text.encode(errors="replace"))
    kinds = {
        "word": words,
        "pair": map(" ".join, pairwise(["^", *words, "$"])),
        "family": (family for word in words for family in families_of(word)),
        "opens": families_of(words[0]) if words else (),
        "shape": (shape for shape, pattern in _SHAPES.items() if pattern.search(text.lower())),
        "size": (str(step) for step in _SIZES if size >= step),
    }
    traits = {
        crc32(f"{kind}:{name}".encode(errors="replace")): _WEIGHTS[kind]
        for kind, names in kinds.items()
        for name in names
    }
    length = hypot(*traits.values())
    return {trait: weight / length for trait, weight in traits.items()}


def trait_names() -> list[str]:
    """Every kind of trait with its weight, and each family, shape and size: what weights must have been fitted to."""
    families = sorted({family for families in _cues().values() for family in families})
    kinds = [f"{kind} x{weight}" for kind, weight in _WEIGHTS.items()]
    return [*kinds, *families, *_SHAPES, *(f"{size} bytes" for size in _SIZES)]


@cache
def _cues() -> Mapping[str, list[str]]:
    cues = defaultdict(list)
    source = files(__package__).joinpath("data/cues.toml").read_text(encoding="utf-8")
    for family, members in tomllib.loads(source).items():
        for member in members.casefold().split():
            cues[member].append(family)
    for member in {phrase[:_LONGEST_RUN] if is_unspaced(phrase) else phrase.casefold() for phrase in COURTESIES}:
        cues[member].append("courtesy")
    return dict(cues)
