"""Skills that a message names: to use, or to do without."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import NamedTuple

from hermes_switchyard.text.ranking import terms

from .ranking import lexicon
from .ranking.request import Request

_NAME = r"[`\"'*]{0,2}/?(?P<name>\w(?:[\w.-]{0,126}\w)?)[`\"'*]{0,2}"
_AS_SKILL = [
    re.compile(rf"(?<![\w.-]){_NAME}\sskill\b"),
    re.compile(rf"\b(?:(?:use|using|load|with)\s(?:the\s)?skill|skill:)\s{_NAME}"),
    re.compile(rf"^(?=/){_NAME}(?!\S)"),
]
_AFTER_VERB = re.compile(rf"\b(?:use|using|load)\s(?:(?:the|my|our|your)\s)?{_NAME}")
_REFUSAL = re.compile(
    r"\b(?:don['’]?t|never|(?<!why )not|without|instead of|stop|skip|avoid|disable|delete|remove|uninstall)"
    r"(?! forget)(?:\s\w+){0,3}\s\W*$"
)


class Named(NamedTuple):
    wanted: list[str]
    refused: list[str]


def named_skills(request: Request, names: Container[str]) -> Named:
    """Those of the lower-case `names` that the user asks for, and asks to do without."""
    ask, named = " ".join(request.ask.lower().split()), Named([], [])
    mentions = [match for pattern in _AS_SKILL for match in pattern.finditer(ask)]
    mentions += [match for match in _AFTER_VERB.finditer(ask) if _is_unmistakable(match["name"])]
    for match in sorted(mentions, key=lambda match: match.start("name")):
        if (name := match["name"]) in names:
            refused = _REFUSAL.search(ask[: match.start("name")][-60:])
            (named.refused if refused else named.wanted).append(name)
    return named


def _is_unmistakable(name: str) -> bool:
    """A name that is an everyday word needs "skill" beside it: "use plan B" names none."""
    return "-" in name or "_" in name or all(lexicon.word(term).rarity == 1 for term in terms(name))
