"""The skill index in Hermes's system prompt, with some skills listed by name alone."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

OPENING, CLOSING = "<available_skills>\n", "\n</available_skills>"
BY_NAME = "    - by name only:"

_CATEGORY = re.compile(r"  [^\s-][^\n]*")
_BARE_HEADING = re.compile(r"[^:]+:")
_ENTRY = re.compile(r"    - (?P<name>[^\n]+?)(?:: (?P<description>[^\n]*))?")
_PLAIN_NAME = re.compile(r"[\w.-]+")


class Shortened(NamedTuple):
    old: str
    new: str
    skills: int
    """How many lost their description."""


class _Category(NamedTuple):
    heading: str
    described: list[str]
    named: list[str]


def shorten(system: str, unused: Container[str]) -> Shortened | None:
    """`None` if there is nothing to gain, or if the prompt has not got exactly one index of the known shape."""
    if system.count(OPENING) != 1:
        return None
    index, closed, _ = system.partition(OPENING)[2].partition(CLOSING)
    categories = _read(index, unused) if closed else []
    short = "\n".join(_lines(categories))
    skills = sum(len(category.named) for category in categories)
    if not skills or len(short) >= len(index):
        return None
    return Shortened(OPENING + index + CLOSING, OPENING + short + CLOSING, skills)


def _read(index: str, unused: Container[str]) -> list[_Category]:
    categories: list[_Category] = []
    for line in index.split("\n"):
        if categories and (entry := _ENTRY.fullmatch(line)):
            if _goes_by_name(entry, unused):
                categories[-1].named.append(entry["name"])
            else:
                categories[-1].described.append(line)
        elif _CATEGORY.fullmatch(line) and ":" in line:
            categories.append(_Category(line, [], []))
        elif categories and categories[-1].described and not line.startswith("  "):
            categories[-1].described.append(line)  # a description of several lines
        else:
            return []
    return categories


def _goes_by_name(entry: re.Match[str], unused: Container[str]) -> bool:
    labelled = (entry["description"] or "").startswith("[")  # as a project's own skill of a stock name is
    return entry["name"] in unused and not labelled and _PLAIN_NAME.fullmatch(entry["name"]) is not None


def _lines(categories: list[_Category]) -> Iterator[str]:
    """A heading that would stand over nothing but names, and says nothing itself, is left out."""
    others: list[str] = []
    for category in categories:
        if category.named and not category.described and _BARE_HEADING.fullmatch(category.heading):
            others += category.named
        else:
            yield from (category.heading, *category.described)
            yield from [" ".join([BY_NAME, *category.named])] if category.named else []
    if others:
        yield from ("  other:", " ".join([BY_NAME, *others]))
