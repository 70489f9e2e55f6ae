"""What ships about words: how common they are, what they mean in English, and requests for Hermes's own skills."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard.storage.weights import read_weights
from hermes_switchyard.text.glossary import glosses
from hermes_switchyard.text.ranking import STEMMER, terms

from ..skill import Skill

DATA = Path(__file__).parent.parent / "data"

WORDS, WORDS_VERSION, WORDS_INPUTS = DATA / "words.json", 2, {"terms": [STEMMER]}


class Word(NamedTuple):
    rarity: float = 1.0
    """In general English: 0 for the commonest words, 1 for those that are not listed."""
    share: float = 0.0
    """Of typical skills, how many use it."""


class Examples(NamedTuple):
    cues: str = ""
    requests: Sequence[str] = ()


def word(term: str) -> Word:
    rarity, share = _words()["terms"].get(term, (100, 0))
    return Word(rarity / 100, share / 100)


def english_for(words: Sequence[str]) -> list[str]:
    """English for those of `words` that are foreign, abbreviated or a file's extension."""
    found = (gloss.english for text in words for gloss in glosses(text, inflected=not _is_english(text)))
    return list(dict.fromkeys(found))


def examples(skill: Skill) -> Examples:
    """Requests for one of Hermes's own skills. A user's skill that only shares its name gets none."""
    known = _words()["descriptions"].get(skill.name)
    if known and 2 * len(set(known).intersection(terms(skill.description))) >= len(known):
        return all_examples().get(skill.name, Examples())
    return Examples()


@cache
def all_examples() -> Mapping[str, Examples]:
    rows = map(json.loads, (DATA / "examples.jsonl").read_text(encoding="utf-8").splitlines())
    return {row["skill"]: Examples(row["cues"], row["requests"]) for row in rows}


def _is_english(text: str) -> bool:
    return text.isascii() and any(word(term).rarity < 1 for term in terms(text))


@cache
def _words() -> Mapping[str, Mapping[str, list[Any]]]:
    return read_weights(WORDS, version=WORDS_VERSION, inputs=WORDS_INPUTS)
