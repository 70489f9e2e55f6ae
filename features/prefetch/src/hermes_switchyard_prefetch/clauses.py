"""A request as clauses, and which of them make up the question."""

from __future__ import annotations

import re
from itertools import zip_longest
from typing import NamedTuple

from .mentions import FILE
from .words import listed

_BREAK = re.compile(r"([.;!?,:](?:\s+|$)|[\n()，。？！、،؟]|\s[-–—&]+\s|\s(?:and then|and|then|but|so)\s)")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\b[A-Za-z]\.)\s+(?=[A-Z])|\n")
_LEAD_IN = re.compile(
    rf"""(?x)(?:(?:please|pls|plz|kindly|hey|hi|ok(?:ay)?|now|also|just|quickly|and|then|so|go|maybe|first
    |(?:can|could|would|will)\ (?:you|u|we)|i(?:\ want|\ need|'d\ like|\ would\ like)(?:\ you)?\ to
    |(?:we|you)\ (?:should|need\ to|must)|help\ me(?:\ to)?|try\ to|time\ to|let'?s(?!\ start)
    |(?:in|inside|for|from)\ (?:the\ |my\ )?{FILE})\ +)*"""
)
_QUESTION_WORD = r"(?:(?:at|in|on|to|for|by|from|of|with|after|under) )?(?:wh(?:at|ich|ere|en|om?|ose|y)|how)(?:'?s)?\b"
_QUESTION = re.compile(rf"{_QUESTION_WORD}|(?:is|are|was|were|do|does|did|can|has|have|any)\b")
_WONDERS = re.compile(
    r"\?|\b(?:i need\b|i want\b|i'd like|looking for|trying to (?:find|work|figure)|wonder\w*|forg[eo]t|remember|recall"
    r"|not sure|curious|know (?:wh|how|if))"
)
_THE_FILE = re.compile(rf"{FILE}|\b(?:it|them|that|there|the file)\b")
_CHATTER = re.compile(r"\b(?:i|my|we|our|thanks?|thx|sorry|cheers|morning|question|no rush|asked|asking)\b")
_ABOUT_THE_REPLY = re.compile(
    r"(?:(?:answer|reply|respond|return|output) (?:in|with|as|only|briefly|just|json)\b"
    r"|keep (?:it|this)|be (?:brief|concise)|don'?t (?:change|edit|modify|send|share|guess)|do not\b|no need\b)"
)


class Clause(NamedTuple):
    typed: str
    """With the punctuation that ends it."""
    text: str
    """In lower case, without lead-ins such as "please"."""

    @property
    def opener(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def asks(self) -> bool:
        return self.opener in listed("look") or _QUESTION.match(self.text) is not None

    @property
    def touches_the_file(self) -> bool:
        return _THE_FILE.search(self.text) is not None


def clauses_of(request: str) -> list[Clause]:
    pieces = _BREAK.split(request)
    pairs = zip_longest(pieces[::2], pieces[1::2], fillvalue="")
    return [Clause(words + ending, _LEAD_IN.sub("", plain(words), count=1)) for words, ending in pairs]


def plain(request: str) -> str:
    return re.sub(r"[^\S\n]+", " ", request.lower().replace("’", "'")).strip()


def without_chatter(request: str) -> str:
    """Drop background, other tasks and wishes for the reply, whose words no passage could be expected to hold."""
    kept = []
    for sentence in map(clauses_of, _SENTENCE_BREAK.split(request)):
        if any(map(_matters, sentence)):
            kept += [clause.typed for clause in sentence if not _is_chatter(clause)]
    return " ".join(kept)


def _matters(clause: Clause) -> bool:
    return bool(FILE in clause.typed or clause.asks or _WONDERS.search(plain(clause.typed)))


def _is_chatter(clause: Clause) -> bool:
    is_other_work = clause.opener in listed("work") | listed("whole") and not clause.touches_the_file
    if is_other_work or _ABOUT_THE_REPLY.match(clause.text):
        return True
    return not _matters(clause) and _CHATTER.search(clause.text) is not None
