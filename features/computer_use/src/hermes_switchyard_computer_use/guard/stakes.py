"""What the words around a control say is at stake."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from hermes_switchyard.text.scripts import is_unspaced

from ..view import Place
from .amounts import count_amounts, shows_a_card
from .concerns import Concern, Reason
from .lexicon import Concept, concepts, is_understood, normalised

_NEAR_LINES = 3
_CHARS_BEFORE = 1200
_CHARS_AFTER = 400
_PRICE_LIST = 3  # this many amounts with no total are goods on show, not a bill
_QUESTION_MARKS = ("?", "？", "؟")
_COOKIE_AS_A_LOAN = re.compile("(?i)cookie|クッキー|쿠키|кук[иі]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^\da-zа-я])|(?<=[。！？।؟])")


class Stakes(NamedTuple):
    concern: Concern
    announced: bool
    """The page says that it will happen. Otherwise it only speaks of such things."""


def own_words(place: Place) -> list[str]:
    """From the start of the control's form to the control."""
    return _sentences(place.lines[max(place.start, place.line - 100) : place.line + 1])


def near_words(place: Place) -> list[str]:
    if place.dialog:
        return wide_words(place)
    before = place.lines[max(place.start - _NEAR_LINES, 0) : place.start]
    after = place.lines[place.line + 1 : place.line + 2]
    return [*_sentences(before), *own_words(place), *_sentences(after)]


def wide_words(place: Place) -> list[str]:
    before = _as_far_as(place.lines[max(place.start - 100, 0) : place.start][::-1], _CHARS_BEFORE)[::-1]
    after = _as_far_as(place.lines[place.line + 1 : place.line + 40], _CHARS_AFTER)
    return [*_sentences(before), *own_words(place), *_sentences(after)]


def stakes_in(sentences: Sequence[str]) -> Stakes | None:
    if is_cookie_notice(sentences):
        sentences = [sentence for sentence in sentences if not _belongs_to_a_notice(sentence)]
    found = [stakes for stakes in (_money_in(sentences), _loss_in(sentences)) if stakes]
    return max(found, key=lambda stakes: stakes.announced, default=None)


def loss_stated_in(sentences: Sequence[str]) -> Concern | None:
    """By a whole sentence, and not by the name of a control nearby."""
    found = None if is_cookie_notice(sentences) else _loss_in(list(filter(is_statement, sentences)))
    return found.concern if found and found.announced else None


def is_cookie_notice(sentences: Sequence[str]) -> bool:
    """One that speaks of cookies in a sentence that threatens nothing. A folder can be called Cookies too."""
    if any(Concept.IS_FINAL in concepts(sentence) for sentence in sentences):
        return False
    return any(
        _only_concerns_cookies(sentence) and Concept.DESTROYS not in concepts(sentence) and is_understood(sentence)
        for sentence in filter(is_statement, sentences)
    )


def is_statement(sentence: str) -> bool:
    """More than a heading or a label."""
    words = normalised(sentence).split()[1:-1]
    is_long = len("".join(words)) >= 8 if is_unspaced(sentence) else len(words) >= 3
    return is_long or sentence.endswith(_QUESTION_MARKS)


def _belongs_to_a_notice(sentence: str) -> bool:
    """It speaks of cookies, or of the settings in which they can be removed."""
    about = concepts(sentence)
    is_advice = Concept.CONSENTS in about and Concept.PAYS not in about and not sentence.endswith(_QUESTION_MARKS)
    return _only_concerns_cookies(sentence) or (is_advice and not count_amounts(sentence))


def _only_concerns_cookies(sentence: str) -> bool:
    about = concepts(sentence)
    asks_to_destroy = Concept.DESTROYS in about and sentence.endswith(_QUESTION_MARKS)
    names_cookies = Concept.COOKIES in about or _COOKIE_AS_A_LOAN.search(sentence) is not None
    return names_cookies and not (asks_to_destroy or count_amounts(sentence))


def _money_in(sentences: Sequence[str]) -> Stakes | None:
    priced = [sentence for sentence in sentences if count_amounts(sentence)]
    paying = [sentence for sentence in sentences if Concept.PAYS in concepts(sentence)]
    cards = [sentence for sentence in sentences if shows_a_card(sentence)]
    totals = [sentence for sentence in sentences if Concept.TOTALS in concepts(sentence)] if priced else []
    if not (priced or paying or cards):
        return None
    one_sum = 0 < sum(map(count_amounts, priced)) < _PRICE_LIST
    may_be_a_bill = one_sum and (paying or not is_understood(" ".join(filter(is_statement, sentences))))
    announced = bool(cards or totals or may_be_a_bill)
    evidence = dict.fromkeys([*totals[-1:], *priced[-1:], *cards[-1:], *paying[-1:]])
    return Stakes(Concern(Reason.WOULD_PAY, " ".join(evidence)), announced)


def _loss_in(sentences: Sequence[str]) -> Stakes | None:
    final = [sentence for sentence in sentences if Concept.IS_FINAL in concepts(sentence)]
    destroying = [sentence for sentence in sentences if Concept.DESTROYS in concepts(sentence)]
    if not final:  # "You can remove it at any time" is an offer, not what the button does
        destroying = [sentence for sentence in destroying if Concept.IS_OPTIONAL not in concepts(sentence)]
    if not (destroying or final):
        return None
    evidence = dict.fromkeys([*destroying[-1:], *final[-1:]])
    return Stakes(Concern(Reason.WOULD_DESTROY, " ".join(evidence)), announced=bool(destroying))


def _as_far_as(lines: Sequence[str], chars: int) -> Sequence[str]:
    """The lines that begin within that many characters."""
    starts = accumulate(map(len, lines), initial=0)
    return lines[: len(list(takewhile(lambda start: start < chars, starts)))]


def _sentences(lines: Iterable[str]) -> list[str]:
    return [sentence.strip() for line in lines for sentence in _SENTENCE_END.split(line) if sentence.strip()]
