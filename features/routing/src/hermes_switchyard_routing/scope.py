"""What a skill's author says it is for, apart from what they say it is not for."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from .markdown import prose, sections

_BODY_CHARS = 60_000
_EXCLUSIONS = 10
_EXCLUSION_CHARS = 200

_WHEN = re.compile(r"when to (?:use|load|activate)|use (?:this )?(?:skill )?when|triggers?\b|use cases", re.IGNORECASE)
_WHEN_NOT = re.compile(
    r"when not to|(?:do not|don['’]t|never) (?:use|load|activate|trigger)|\bnot (?:meant |intended )?for\b"
    r"|out of scope|non-goals|^skip (?:this |it )?(?:skill )?(?:when|if|for)|use alternatives|anti-triggers",
    re.IGNORECASE,
)
_THIS = r"(?:this(?: skill)?|it|the skill)"
_PROHIBITION = re.compile(
    rf"(?:(?:do not|don['’]t|never) (?:use|run|load|invoke|activate|trigger|apply)"
    rf"(?: {_THIS})?(?= (?:for|on|when|if|to|in|with|as|against)\b)|(?:^|(?<=[,;(—] )|(?<=\bis ))not (?:\w+ )?for\b"
    r"|^skip (?:for|when|if)\b|^distinct from\b)",
    re.IGNORECASE,
)
_ABOUT_THIS_SKILL = re.compile(
    r"(?:do not|don['’]t|never) (?:use|run|load|invoke|activate) this(?: skill)? (?:for|on|when|if|to|in|against)\b"
    r"|this skill is not (?:\w+ )?for\b"
)
_REFERRAL = re.compile(r"^(?:for|to|if)\b.*?(?=[,;:] (?:use|see|prefer) (?:the )?`?\w+-\w)", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_REMEDY = re.compile(r"[;(—→]|-+>| --? |\. |,? (?:use|see|prefer|route|only|instead|because|which)\b", re.IGNORECASE)
_LEAD_IN = re.compile(r"^(?:for|on|when|if|in|with|as|against)\b", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)])\s")


class Scope(NamedTuple):
    """The first three have no exclusions left in them, so their words count for the skill."""

    description: str
    when: str
    body: str
    exclusions: tuple[str, ...]
    """One case each, without the advice on what to use in its place."""


@lru_cache(maxsize=8)  # indexing a skill asks three times
def scope_of(description: str, body: str) -> Scope:
    described, excluded = _sift_sentences(description)
    kept, when = [], []
    for section in sections(body[:_BODY_CHARS]):
        if _WHEN_NOT.search(section.heading):
            excluded += _listed_cases(section.text)
            continue
        is_when = _WHEN.search(section.heading) is not None
        text = section.text
        if is_when or _ABOUT_THIS_SKILL.search(text.lower()):
            text, cases = _sift_lines(text, _WHEN_NOT if is_when else _ABOUT_THIS_SKILL)
            excluded += cases
        kept.append(text)
        if is_when:
            when.append(text.partition("\n")[2])
    cases = [_trimmed(case) for case in excluded]
    return Scope(described, "\n".join(when), "".join(kept), tuple(dict.fromkeys(filter(None, cases)))[:_EXCLUSIONS])


def _trimmed(case: str) -> str:
    text = _REMEDY.split(prose(_BULLET.sub("", case, 1)))[0]
    return _LEAD_IN.sub("", text).strip(" .:")[:_EXCLUSION_CHARS]


def _listed_cases(section: str) -> list[str]:
    cases = []
    for line in section.replace("**", "").splitlines()[1:]:
        cases += _sift_sentences(_BULLET.sub("", line, 1))[1] or [line]
    return cases


def _sift_sentences(text: str) -> tuple[str, list[str]]:
    kept, cases = [], []
    for sentence in _SENTENCE_BREAK.split(text):
        if referral := _REFERRAL.match(sentence):
            cases.append(referral[0])
        elif prohibition := _PROHIBITION.search(sentence):
            kept.append(sentence[: prohibition.start()])
            cases.append(sentence[prohibition.end() :])
        else:
            kept.append(sentence)
    return " ".join(filter(None, kept)), cases


def _sift_lines(text: str, cue: re.Pattern[str]) -> tuple[str, list[str]]:
    """A line may exclude a case itself, or end in a colon and introduce a list of them."""
    kept, cases, in_list = [], [], False
    for line in text.splitlines(keepends=True):
        plain = line.replace("*", "").strip()
        if in_list and (not plain or _BULLET.match(line)):
            cases.append(line)
        elif cue.search(plain.lower()):
            in_list = plain.endswith(":")
            rest, found = _sift_sentences(plain)
            kept.append(f"{rest}\n")
            cases += [] if in_list else found
        else:
            in_list = False
            kept.append(line)
    return "".join(kept), cases
