"""Messages that hold no task of their own: small talk, a go-ahead, or "the same for March"."""

from __future__ import annotations

import re

from hermes_switchyard.text.courtesy import THANKS
from hermes_switchyard.text.ranking import STOP_WORDS

from .ranking.request import PLEASANTRIES, Request

_ASSENT = frozenset("yes yeah yep ok okay sure go ahead proceed continue sounds let lets right fine".split())  # noqa: SIM905
_POINTS_BACK = re.compile(
    r"\b(?:same|again|another|do (?:it|that|this|those|these)|(?:this|that|other|next|second) one)\b"
    r"|^(?:and|(?:what|how) about)\b"
)
_ADDS_ONE = re.compile(r"\b(?:too|as well)\W*$")
_FOLLOW_UP_WORDS = 12


def is_small_talk(request: Request) -> bool:
    return not request.pasted and not set(request.words) - PLEASANTRIES - _ASSENT - STOP_WORDS


def follows_on(request: Request) -> bool:
    """The task is in the message before."""
    if len(request.words) > _FOLLOW_UP_WORDS:
        return False
    if is_small_talk(request):
        if not THANKS.isdisjoint(request.words):
            return False
        if not _ASSENT.isdisjoint(request.words):
            return True
    ask = request.ask.lower()
    # "March too" names one more thing for the same task, but "add some tests too" is a task of its own.
    return bool(_POINTS_BACK.search(ask) or (len(request.terms) <= 1 and _ADDS_ONE.search(ask)))
