"""Reading a message: what is asked, apart from what is pasted, and in what form."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from attrs import frozen

from hermes_switchyard.text.courtesy import COURTESIES
from hermes_switchyard.text.ranking import STOP_WORDS, terms

from . import lexicon

PLEASANTRIES = COURTESIES | frozenset("good much lot great nice cool perfect awesome lol haha wow nope".split())  # noqa: SIM905

_EDGE_CHARS = 3_000
_ASK_CHARS = 700
_CLOSING_CHARS = 160
_EMBEDDED_CHARS = 400
_ASK_TERMS = 48
_PASTED_TERMS = 48

_WORD = re.compile(r"[^\W_]{1,40}")
_MACHINE_LINE = re.compile(r"\s{2}|\t|```|[\[{<>$+|=#]|\d{2,4}[-:/]\d|Traceback|\w*(?:Error|Exception)\b.*:")
_ABOUT_THE_WORDING = re.compile(
    r"\b(?:words?|sentences?|characters|spell\w*|typos?|grammar|tone|rude|sound|shorten|re(?:phrase|word)|proofread)\b"
    r"[^.]{0,40}[:?]$",
    re.IGNORECASE,
)
_DESTINATION = re.compile(r"\b(?:to|on|in|into|via|through|with|over|from|using|my|our) (?:(?:my|our|the|an?) )?(\w+)")
_CONCEPTUAL = re.compile(
    r"^(?:(?:can|could) you |please )?(?:explain|define|describe|eli5|tell me about)\b(?! (?:this|that|my|our)\b)"
    r"|^(?:who (?:founded|invented|created|made|wrote|owns)|when (?:was|did)|why (?:do|does|are|is|did))\b"
    r"(?!.*\b(?:my|our|this|i|we)\b)|^(?:what(?:'?s| is) an?|what makes|how does (?!my|our|this).*\bwork)\b"
    r"|\b(?:conceptually|in theory|differences? between|differ(?:s|ent)? from|stand for|history of|the idea behind)\b"
)
_FOREIGN_WORDS = frozenset(
    """
    el los las una un del que qué para por con es este esta mi de la le les des du une est et pour dans ce cette moi
    sur der das ein eine einen und ist nicht mit für mir mein meine im wie zu von il di che questo questa della um uma
    não meu minha com em het een
    """.split()  # noqa: SIM905
)


@frozen
class Request:
    ask: str
    """The user's own words."""
    words: Sequence[str]
    """Of `ask`, in lower case, stop words included."""
    terms: Sequence[str]
    glossed: Sequence[str]
    """English terms for its foreign words, abbreviations and file extensions."""
    pairs: Sequence[str]
    pasted: Sequence[str]
    """Terms of the logs, code or documents that came with it."""
    destinations: frozenset[str]
    """Terms that may name an app or service, as in "save it to Evernote"."""
    conceptual: bool
    """It asks about a thing, and not for anything to be done."""
    foreign: bool
    to_embed: str


def read(message: str) -> Request:
    if len(message) > 2 * _EDGE_CHARS:  # people ask before or after what they paste
        message = f"{message[:_EDGE_CHARS]}\n\n{message[-_EDGE_CHARS:]}"
    message = unicodedata.normalize("NFKC", message).encode(errors="replace").decode().replace("\r\n", "\n").strip()
    ask, pasted = _split(message)
    words = _WORD.findall(ask.lower())
    ordered = terms(ask)
    asked = _distinct(ordered, _ASK_TERMS)
    foreign = _is_foreign(words)
    english = " ".join(lexicon.english_for(words))
    return Request(
        ask=ask,
        words=words,
        terms=asked,
        glossed=_distinct([term for term in terms(english) if term not in asked], _ASK_TERMS),
        pairs=_distinct(pairs(ordered), _ASK_TERMS),
        pasted=_distinct([term for term in terms(pasted) if term not in asked and term.isalpha()], _PASTED_TERMS),
        destinations=frozenset(terms(" ".join(_DESTINATION.findall(ask.lower())))),
        conceptual=bool(_CONCEPTUAL.search(ask.lower())),
        foreign=foreign,
        to_embed=(f"{english} {ask}".strip() if foreign else ask)[:_EMBEDDED_CHARS],
    )


def pairs(ordered: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(ordered)]


def _distinct(found: Sequence[str], limit: int) -> list[str]:
    return list(dict.fromkeys(found))[:limit]


def _split(message: str) -> tuple[str, str]:
    """The ask is the opening paragraph and a short closing one, less their lines of code or log."""
    if "\n" not in message:
        if len(message) > _ASK_CHARS + _CLOSING_CHARS:
            closing = len(message) - _CLOSING_CHARS
            return f"{message[: _ASK_CHARS - _CLOSING_CHARS]} {message[closing:]}", message
        return message, ""
    paragraphs = [paragraph.split("\n") for paragraph in re.split(r"\n\s*\n|(?<=:)\n", message)]
    paragraphs = [lines for lines in paragraphs if not _is_courtesy(lines)] or paragraphs
    opening = next(filter(None, (" ".join(filter(_is_prose, lines)) for lines in paragraphs)), "")
    if len(opening) <= _CLOSING_CHARS and _ABOUT_THE_WORDING.search(opening):  # what follows is a text, however short
        return opening, message
    last = paragraphs[-1][-1]
    apart = len(paragraphs) > 1 and len(paragraphs[-1]) == 1
    unheard = last not in opening[: _ASK_CHARS - _CLOSING_CHARS]
    closes = unheard and _is_prose(last) and len(last) <= _CLOSING_CHARS and (apart or not _is_prose(paragraphs[-1][0]))
    if closes and len(opening) > 2 * _CLOSING_CHARS:  # a pasted text, and then what to do with it
        return f"{last} {opening[:_CLOSING_CHARS]}", message
    ask = f"{opening[: _ASK_CHARS - _CLOSING_CHARS]} {last}" if closes else opening[:_ASK_CHARS]
    return ask.strip() or message[:_CLOSING_CHARS], message


def _is_courtesy(lines: Sequence[str]) -> bool:
    """A greeting or a sign-off, perhaps with a name."""
    words = _WORD.findall(" ".join(lines).lower())
    return 0 < len(words) <= 4 and words[0] in PLEASANTRIES and len(set(words) - PLEASANTRIES - STOP_WORDS) <= 1


def _is_prose(line: str) -> bool:
    wordy = sum(character.isalpha() or character == " " for character in line)
    return bool(line) and not _MACHINE_LINE.match(line) and wordy >= 0.7 * len(line)


def _is_foreign(words: Sequence[str]) -> bool:
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in words)
    return foreign > sum(len(word) > 1 and word in STOP_WORDS for word in words)
