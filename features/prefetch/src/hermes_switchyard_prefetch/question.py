"""A request as things to look for, each with the other words that a file might use for it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from attrs import frozen

from hermes_switchyard.text.language import is_english
from hermes_switchyard.text.ranking import terms
from hermes_switchyard.text.scripts import MARKS

from .mentions import FILE
from .words import ideas, listed, phrase_ideas, stems, translations

MAX_TOPICS = 32
_DOTTED_NUMBER = re.compile(r"\d+(?:\.\d+)+")
_WORD = re.compile(rf"{_DOTTED_NUMBER.pattern}|[\w{MARKS}]+")
_OPENING = re.compile(rf"(?i)\b(?:read|view|load|explain) (?:through |the file )?{FILE}")
_FRAME = re.compile(
    rf"""(?ix)(?:\b(?:it(?:'s|\ is|\ should\ be)\ in|according\ to|in|from|of|per|see|check|and|or|at)\s+)?
      \(?{FILE}\)?[,:.]?(?:\ says?\ about)?
    |\b(?:please|pls|find|look|grep|search|pull\ up|show\ me|tell\ me|(?:can|could)\ you)\b:?"""
)
_QUANTITY = re.compile(
    r"(?i)\b(?:how (?:many|much|long|often|big|large|far|old|soon|fast)|when|what time|limit|size|timeout|port|max\w*"
    r"|rate|number|deadline|cu[aá]nt\w+|quant\w+|combien|wie (?:viel\w*|lange|oft)|сколько)\b|多少|多久"
)


@frozen
class Topic:
    term: str
    word: str
    """As the user typed it."""
    related: frozenset[str]
    english: str
    """A translation, or empty."""
    is_light: bool
    is_name: bool
    """A name, number or identifier, for which no other word would do."""


@frozen
class Question:
    text: str
    """Without the files' names, and glossed in English if it was in another language."""
    unglossed: str
    """Without the files' names, for a model that reads any language."""
    topics: tuple[Topic, ...]
    foreign: bool
    wants_quantity: bool
    wants_latest: bool = False
    """Of a log's entries. With no topics, of them all."""


def searchable(text: str) -> list[str]:
    """Terms, with `3.1.2` kept whole as well."""
    return terms(text) + _DOTTED_NUMBER.findall(text)


def parse(request: str) -> Question:
    """`request` has `FILE` for each name."""
    request = _OPENING.sub(FILE, request)
    typed = _WORD.findall(request)
    foreign = not is_english(request)
    if foreign:
        typed = [word for word in typed if word.lower() not in listed("foreign")]
    topics = tuple(islice({topic.term: topic for topic in _topics(typed, foreign=foreign)}.values(), MAX_TOPICS))
    text = unglossed = " ".join(_FRAME.sub(" ", request).split()).strip(" ,.:-")
    if foreign:
        text = " ".join(dict.fromkeys(topic.english or topic.term * topic.word.isascii() for topic in topics)).strip()
    return Question(text, unglossed, topics, foreign, bool(_QUANTITY.search(request)))


def _topics(typed: list[str], *, foreign: bool) -> Iterator[Topic]:
    for at, word in enumerate(typed):
        phrases = [*phrase_ideas(typed[max(at - 1, 0) : at + 1]), *phrase_ideas(typed[at : at + 2])]
        # Any word may open a sentence, and German capitalises its nouns.
        is_name = word.isascii() and not word.islower() and not (word.istitle() and (foreign or not at))
        for term in [word] if _DOTTED_NUMBER.fullmatch(word) else terms(word):
            only_sounds_like_one = is_name and word.lower() not in listed("filler")  # "Findly" is not "find"
            if term in stems("filler") and not (phrases or only_sounds_like_one):
                continue
            meant = translations(term, word) if foreign else []
            related = frozenset().union(*(idea.terms for idea in [*ideas(term), *phrases, *meant]))
            english = meant[0].name if meant else ""
            yield Topic(term, word, related - {term}, english, term in stems("light"), is_name)
