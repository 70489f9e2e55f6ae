"""Judging a message on the device. Doubt keeps the cap."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .heads import Bars, Head, Odds
from .traits import families_in, families_of, words_of
from .verdict import NO_TASK, Verdict

LONGEST_EASY_REQUEST = 600  # characters

_STAKES = frozenset({"destroy", "release", "money", "access", "health", "law"})
_UNKNOWN = Odds(low=0, medium=0, keep=1, follows=0)
_GO_AHEAD = Odds(low=0, medium=0, keep=0, follows=1)
_NEGLIGIBLE = 0.02
_DEPENDENT = 0.3
_ASK_IF_LOW, _ASK_IF_MEDIUM = 0.4, 0.8
_OFFER_CHARS = 300
_PLEASANTRY_WORDS = 8
_ANSWER_BYTES, _ANSWER_WORDS = 40, 3
_QUESTION_CHARS = 600  # the choices may be listed after the question
_NAME = re.compile(r"\w[./_]\w")  # hello.py greets nobody
_QUESTION_MARK = re.compile(r"\?(?![\w=&.])|[？؟]")


def judge(head: Head, request: str, earlier: Sequence[str] = (), last_reply: str = "") -> Verdict:
    """`earlier` holds the user's earlier requests, newest first."""
    if not request:
        return NO_TASK
    if len(request) > LONGEST_EASY_REQUEST:
        return Verdict("keep", "kept_requested_long_request")
    if is_consequential(request):
        return Verdict("keep", "kept_requested_high_stakes")
    if _may_be_a_go_ahead(request, earlier, last_reply):
        return Verdict("keep", "kept_requested_follow_up")

    own, bars = _odds(head, request), head.bars(request)
    if _answers_a_question(request, earlier, last_reply):
        own = own._replace(low=0, follows=own.low + own.follows)
    odds = own
    if own.follows > _NEGLIGIBLE and own.low < bars.low <= 1 - own.keep:  # else history cannot change the answer
        odds = _inherit(own, _UNKNOWN if _offers_a_risk(last_reply) else _subject(head, earlier))
    dependent = own.follows > _DEPENDENT
    if earlier and dependent:  # the task may be in another language than its "ok"
        bars = Bars(*map(max, bars, head.bars(earlier[0])))
    return _verdict(request, odds, bars, dependent=dependent)


def _verdict(request: str, odds: Odds, bars: Bars, *, dependent: bool) -> Verdict:
    ease = odds.low + odds.medium
    if odds.low >= bars.low:
        return Verdict("low", "local_follow_up" if dependent else "local_trivial", ease)
    if ease >= bars.medium:
        return Verdict("medium", "local_follow_up" if dependent else "local_routine", ease)
    if dependent:  # Jev is never shown earlier messages, so it would know less than we do
        return Verdict("keep", "kept_requested_follow_up", ease)
    if odds.keep > 0.5:
        at_stake = _STAKES & families_in(request)
        return Verdict("keep", "kept_requested_high_stakes" if at_stake else "kept_requested_hard", ease)
    return Verdict("keep", "kept_requested_unsure", ease, odds.low >= _ASK_IF_LOW or odds.medium >= _ASK_IF_MEDIUM)


def is_consequential(text: str) -> bool:
    """Destroying or releasing something live. No score, ours or Jev's, overrides this."""
    families = families_in(text)
    return "live" in families and not families.isdisjoint({"destroy", "release"})


def _odds(head: Head, text: str) -> Odds:
    words = words_of(text)
    is_bare_assent = len(words) == 1 and "assent" in families_of(words[0])
    return _GO_AHEAD if is_bare_assent else head.odds(text)


def _subject(head: Head, earlier: Sequence[str]) -> Odds:
    """The task that a follow-up continues: the latest request that is not itself a follow-up or a thank-you."""
    if not earlier or not 0 < len(earlier[0]) <= LONGEST_EASY_REQUEST or is_consequential(earlier[0]):
        return _UNKNOWN
    text, odds = earlier[0], _odds(head, earlier[0])
    if odds.low > 0.5 and is_pleasantry(text):
        return _subject(head, earlier[1:])
    return _inherit(odds, _subject(head, earlier[1:])) if odds.follows > _NEGLIGIBLE else odds


def _inherit(own: Odds, subject: Odds) -> Odds:
    return Odds(
        own.low + own.follows * subject.low,
        own.medium + own.follows * subject.medium,
        own.keep + own.follows * (subject.keep + subject.follows),
        follows=0,
    )


def is_pleasantry(text: str) -> bool:
    if len(text) > LONGEST_EASY_REQUEST or _NAME.search(text):
        return False
    families = families_in(text)
    asks = families & {"trivia", "look", "tweak"}
    return "courtesy" in families and not asks and len(words_of(text)) <= _PLEASANTRY_WORDS


def _may_be_a_go_ahead(request: str, earlier: Sequence[str], last_reply: str) -> bool:
    """While something risky awaits an answer, "ok thanks" can be that answer."""
    if not is_pleasantry(request):
        return False
    ending = last_reply[-_OFFER_CHARS:]
    if "?" in ending and not _STAKES.isdisjoint(families_in(ending)):
        return True
    asked = earlier[0][:LONGEST_EASY_REQUEST] if earlier else ""
    return "assent" in families_in(request) and not _STAKES.isdisjoint(families_in(asked))


def _answers_a_question(request: str, earlier: Sequence[str], last_reply: str) -> bool:
    """After "Which PR should I review?", "142" is as hard as the review, however easy it looks."""
    if len(request.encode(errors="replace")) > _ANSWER_BYTES or is_pleasantry(request):
        return False
    if not _QUESTION_MARK.search(last_reply[-_QUESTION_CHARS:]):
        return False
    asks_anew = _QUESTION_MARK.search(request) and len(words_of(request)) > _ANSWER_WORDS
    only_greeted = bool(earlier) and all(map(is_pleasantry, earlier))  # "How can I help?" is about no task
    return not (asks_anew or only_greeted)


def _offers_a_risk(reply: str) -> bool:
    """After "Shall I delete them?", a yes approves more than the user first asked for."""
    ending = reply[-_OFFER_CHARS:]
    families = families_in(ending)
    return not families.isdisjoint({*_STAKES, "send", "hard"}) or ("compose" in families and "?" in ending)
