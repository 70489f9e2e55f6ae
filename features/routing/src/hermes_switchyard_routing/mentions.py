"""What a message says about skills outright: one to use, one to do without, or that the last was wrong."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import NamedTuple

from hermes_switchyard.text.ranking import terms

from .ranking import lexicon
from .ranking.request import Request

_NAME = r"[`\"'*]{0,2}/?(?P<name>\w(?:[\w./-]{0,126}\w)?)[`\"'*]{0,2}"
_AS_SKILL = [
    re.compile(rf"(?<![\w./-]){_NAME}\sskill\b"),
    re.compile(rf"\bskill:?\s{_NAME}"),
    re.compile(rf"^(?=/){_NAME}(?!\S)"),
]
_AFTER_VERB = re.compile(rf"\b(?:use|using|load)\s(?:(?:the|my|our|your)\s)?{_NAME}")

# These match the text before a name.
_USE = (
    r"use|using|load|loading|with|via|through|per|run|apply|follow|following|try|invoke|activate|open|meant|want|need"
    r"|to|usa|utiliza|utilise|nutze|benutze|verwende|mit|avec|con|com|используй"
)
_ASKS_FOR = re.compile(rf"(?:^|[.!?:;,]\s|\b(?:{_USE})\s(?:\w{{1,4}}\s)?)(?:skill:?\s)?\W*$")
_REFUSES = re.compile(
    r"\b(?:don['’]?t|never|(?<!why )not|without|instead of|stop|skip|avoid)(?! forget)(?:\s\w+){0,3}\s\W*$"
)
_IS_ABOUT = re.compile(
    r"\b(?:(?:we|i|they|it|that|which|who|am|are|is|i['’]m|we['’]re)\s(?:use|using|load)"
    r"|(?:wrong|problem|issue|bug|add\w*\s.{0,40}|chang\w+|updates?)\s(?:with|to)|why\s(?:did|do)\s.{0,20})\s(?:\w{1,4}\s)?\W*$"
)
_CORRECTS = re.compile(
    r"\b(?:(?:wrong|incorrect|irrelevant) skill"
    r"|not (?:that|this|the right) skill|(?:did|do)(?:n['’]t| not) (?:want|need|mean|ask for) (?:that|this|a) skill"
    r"|(?:that|this) skill (?:is|was)(?: wrong| irrelevant|(?:n['’]t| not) (?:right|relevant|needed|what)))\b"
)
_CORRECTION_CHARS = 100
_LOOK_BACK_CHARS = 60


class Named(NamedTuple):
    wanted: list[str]
    unwanted: list[str]
    """Refused, or only spoken of: "validate the release-notes skill" is no request for release notes."""


def named_skills(request: Request, names: Container[str]) -> Named:
    """Those of the lower-case `names` that the message has as the names of skills."""
    ask, named = " ".join(request.ask.lower().split()), Named([], [])
    as_skills = [match for pattern in _AS_SKILL for match in pattern.finditer(ask)]
    after_verbs = [match for match in _AFTER_VERB.finditer(ask) if _is_unmistakable(match["name"])]
    for match in sorted(as_skills + after_verbs, key=lambda match: match.start("name")):
        if (name := match["name"]) not in names:
            continue
        before = ask[: match.start("name")][-_LOOK_BACK_CHARS:]
        if _REFUSES.search(before):
            named.unwanted.append(name)
        elif _ASKS_FOR.search(before) and not _IS_ABOUT.search(before):
            named.wanted.append(name)
        elif match in as_skills:
            named.unwanted.append(name)
    return named


def corrects_routing(message: str) -> bool:
    return _CORRECTS.search(message[:_CORRECTION_CHARS].lower()) is not None


def _is_unmistakable(name: str) -> bool:
    """A name that is an everyday word needs "skill" beside it: "use plan B" names none."""
    return "-" in name or "_" in name or all(lexicon.word(term).rarity == 1 for term in terms(name))
