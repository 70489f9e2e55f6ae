"""The word lists and the glossary in `data/`."""

from __future__ import annotations

import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hermes_switchyard.text.ranking import terms

DATA = Path(__file__).with_name("data")
_PREFIX = 5  # of a translation, standing in for a stemmer in each language


class Idea(NamedTuple):
    """A line of the glossary."""

    name: str
    terms: frozenset[str]


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


@cache
def stems(name: str) -> frozenset[str]:
    return frozenset(terms(_lists()[name]))


def is_unspaced(word: str) -> bool:
    return word >= "\u3000"


def ideas(term: str) -> list[Idea]:
    return _glossary()[0].get(term, [])


def phrase_ideas(words: Sequence[str]) -> list[Idea]:
    return ideas(terms("_".join(words))[-1]) if len(words) == 2 and all(map(str.isalpha, words)) else []


def translations(term: str, word: str) -> list[Idea]:
    """A pair of unspaced characters has a meaning only where `word` goes on to spell the whole entry."""
    entries = _glossary()[1].get(term[:_PREFIX], ())
    return [idea for entry, idea in entries if not is_unspaced(entry) or entry in word]


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads((DATA / "words.toml").read_text("utf-8"))


@cache
def _glossary() -> tuple[Mapping[str, list[Idea]], Mapping[str, list[tuple[str, Idea]]]]:
    english, translated = defaultdict(list), defaultdict(list)
    for line in (DATA / "glossary.txt").read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        synonyms, _, others = line.partition("|")
        idea = Idea(line.split()[0], frozenset(term for word in synonyms.split() for term in terms(word)[-1:]))
        for term in idea.terms:
            english[term].append(idea)
        for entry in others.split():
            for term in terms(entry)[:1]:
                translated[term[:_PREFIX]].append((entry, idea))
    return dict(english), dict(translated)
