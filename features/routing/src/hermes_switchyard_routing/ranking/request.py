"""Reading a message: what is asked, apart from what is pasted, and in what form."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise

from attrs import evolve, frozen

from hermes_switchyard.text.courtesy import COURTESIES
from hermes_switchyard.text.pastes import Paste, part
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
_POINTS_AT_A_TEXT = re.compile(r"\b(?:th(?:is|ese)|following|below|here)\b.*\?$|:$", re.IGNORECASE)
_FILE_PATTERN = re.compile(r"\*\.[\w{},]+")  # it speaks of a kind of file, and gives none to work on
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|(?<=:)\n")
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

    def unglossed(self) -> Request:
        """For the multilingual model, which needs no English put before the request."""
        return evolve(self, foreign=True, to_embed=self.ask[:_EMBEDDED_CHARS])


def read(message: str) -> Request:
    if len(message) > 2 * _EDGE_CHARS:  # people ask before or after what they paste
        message = f"{message[:_EDGE_CHARS]}\n\n{message[-_EDGE_CHARS:]}"
    message = unicodedata.normalize("NFKC", message).encode(errors="replace").decode().replace("\r\n", "\n").strip()
    ask, pasted = _split(message)
    if patterns := _FILE_PATTERN.findall(ask):
        ask, pasted = _FILE_PATTERN.sub("*.", ask), " ".join([*patterns, pasted])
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
    """The ask is the opening paragraph and a short closing one, and never a pasted block."""
    if "\n" not in message:
        if len(message) > _ASK_CHARS + _CLOSING_CHARS:
            end = message[-_CLOSING_CHARS:]
            return f"{message[: _ASK_CHARS - _CLOSING_CHARS]} {end}", message
        return message, ""
    paragraphs = _paragraphs(message)
    written = [text for text in paragraphs if text]
    if not written:
        return message[:_CLOSING_CHARS], message
    opening, closing = written[0], written[-1].rpartition("\n")[2]
    if len(paragraphs) == 1 and len(opening) <= _ASK_CHARS:
        return opening, ""
    # After "translate this:", prose is the text to work on. After a pasted log, it is the user again.
    introduces = _POINTS_AT_A_TEXT.search(opening) and not (len(paragraphs) > 2 and not paragraphs[-2])
    if introduces or len(written) == 1 or not paragraphs[-1] or len(closing) > _CLOSING_CHARS:
        return opening[:_ASK_CHARS], message
    if len(opening) > 2 * _CLOSING_CHARS:  # a pasted text, and then what to do with it
        return f"{closing} {opening[:_CLOSING_CHARS]}", message
    return f"{opening} {closing}", message


def _paragraphs(message: str) -> list[str]:
    """With an empty one for each pasted block, and without those that say nothing: "Hi Sam!", "# Task", "Do this:"."""
    paragraphs: list[str] = []
    pieces = part(message).pieces
    for is_block, run in groupby(range(len(pieces)), key=lambda at: _is_block(pieces, at)):
        if is_block:
            paragraphs.append("")
        else:
            text = "".join(piece if isinstance(piece, str) else piece.text for piece in (pieces[at] for at in run))
            paragraphs += filter(_says_something, map(str.strip, _PARAGRAPH_BREAK.split(text)))
    return paragraphs


def _is_block(pieces: Sequence[str | Paste], at: int) -> bool:
    """A paste on lines of its own. A command quoted in a sentence is part of what is asked."""
    return isinstance(pieces[at], Paste) and (at == 0 or pieces[at - 1] == "\n")


def _says_something(paragraph: str) -> bool:
    words = _WORD.findall(paragraph.lower())
    telling = set(words) - PLEASANTRIES - STOP_WORDS
    is_courtesy = 0 < len(words) <= 4 and words[0] in PLEASANTRIES and len(telling) <= 1
    return bool(telling) and not is_courtesy


def _is_foreign(words: Sequence[str]) -> bool:
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in words)
    return foreign > sum(len(word) > 1 and word in STOP_WORDS for word in words)
