"""The word lists and the synonyms in `data/`."""

from __future__ import annotations

import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hermes_switchyard.text.glossary import glosses
from hermes_switchyard.text.ranking import terms
from hermes_switchyard.text.scripts import is_unspaced

DATA = Path(__file__).with_name("data")


class Idea(NamedTuple):
    """A line of the synonyms."""

    name: str
    terms: frozenset[str]


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


@cache
def stems(name: str) -> frozenset[str]:
    return frozenset(terms(_lists()[name]))


def ideas(term: str) -> list[Idea]:
    return _synonyms().get(term, [])


def phrase_ideas(words: Sequence[str]) -> list[Idea]:
    return ideas(terms("_".join(words))[-1]) if len(words) == 2 and all(map(str.isalpha, words)) else []


def translations(term: str, word: str) -> list[Idea]:
    """Of an unspaced `word`, each meaning goes to the pair of characters that it starts at."""
    found = [gloss for gloss in glosses(word) if not is_unspaced(gloss.form) or terms(gloss.form)[0] == term]
    return [_idea_named(gloss.english) for gloss in found if is_unspaced(gloss.form) == is_unspaced(term)]


def _idea_named(english: str) -> Idea:
    name, meant = english.split()[0], terms(english)
    named = (idea for term in meant for idea in ideas(term) if idea.name == name)
    return next(named, Idea(name, frozenset(meant)))


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads((DATA / "words.toml").read_text("utf-8"))


@cache
def _synonyms() -> Mapping[str, list[Idea]]:
    by_term = defaultdict(list)
    for line in (DATA / "synonyms.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            words = line.split()
            idea = Idea(words[0], frozenset(term for word in words for term in terms(word)[-1:]))
            for term in idea.terms:
                by_term[term].append(idea)
    return dict(by_term)
