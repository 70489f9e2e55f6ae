"""What ships about words: how common they are, what they mean in English, and requests for Hermes's own skills."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard.text.ranking import terms

from ..skill import Skill

DATA = Path(__file__).parent.parent / "data"

_UNSPACED = re.compile("[\u3041-\u9fff\uac00-\ud7a3]")
_LONGEST_UNSPACED_ENTRY = 10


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


def glosses(words: Sequence[str]) -> list[str]:
    """English for those of the lower-case `words` that are foreign, abbreviated or a file's extension."""
    glossary = _glossary()
    return list(dict.fromkeys(glossary[key] for text in words for key in _glossary_keys(text) if key in glossary))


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


def _glossary_keys(text: str) -> Iterator[str]:
    yield text
    if _UNSPACED.search(text):
        yield from re.findall("[a-z0-9]+", text)
        for start in range(len(text)):
            yield from (
                text[start : start + size] for size in range(1, _LONGEST_UNSPACED_ENTRY + 1) if text[start] > "z"
            )
    elif not text.isascii() or all(word(term).rarity == 1 for term in terms(text)):
        yield from (f"{text[:size]}*" for size in range(3, len(text) + 1))


@cache
def _glossary() -> Mapping[str, str]:
    lines = (DATA / "glossary.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split(": ") for line in lines if not line.startswith("#"))
    return {form: english for english, forms in entries for form in forms.split()}


@cache
def _words() -> Mapping[str, Mapping[str, list[Any]]]:
    return dict(json.loads((DATA / "words.json").read_text(encoding="utf-8")))
