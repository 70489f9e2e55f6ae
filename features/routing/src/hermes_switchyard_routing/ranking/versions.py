"""A skill for one version of a product, or for one upgrade, does not serve a request about another."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

Version = tuple[int, ...]

_NUMBER = r"v?(\d{1,4}(?:\.\d{1,3}){0,2})(?![\w%]|\.\d)"
_IN_NAME = re.compile(r"(?<![a-z0-9])([a-z]{3,}?)[-_]?v?(\d{1,4})(?![a-z0-9])")
_ARROW = r"\s*(?:to|->|→)\s*"


class Span(NamedTuple):
    """An upgrade from `first` to `last`, or one version if they are the same."""

    product: str
    first: Version
    last: Version


@lru_cache(maxsize=4096)
def span_of(name: str, description: str) -> Span | None:
    """An upgrade that the description opens with, or a version in the name that the description repeats."""
    opening = description[:200].lower()
    if upgrade := re.search(rf"([a-z]{{2,}})\s?{_NUMBER}(?: \w+)?{_ARROW}(?:\W?\1\s?)?{_NUMBER}", opening):
        product, first, last = upgrade[1], _version(upgrade[2]), _version(upgrade[3])
        if first < last and re.search(r"migrat|upgrad|port|convert", f"{name} {opening}"):
            return Span(product, first, last)
    for product, number in _IN_NAME.findall(name.lower()):
        for spelling in dict.fromkeys([product, product.removeprefix("dot")]):
            said = _versions(spelling, opening)
            if said and "".join(map(str, said[0])).startswith(number):
                return Span(spelling, said[0], said[0])
    return None


def conflicts(span: Span, request: str) -> bool:
    """False if the request names no version of the product."""
    asked = _versions(span.product, request.lower())
    if not asked:
        return False
    depth = min(len(version) for version in (*asked, span.first, span.last))
    first, last = span.first[:depth], span.last[:depth]
    oldest, newest = min(asked)[:depth], max(asked)[:depth]
    if first == last or oldest == newest:
        return newest < first or oldest > last or _only_leads_to(span, request)
    return newest <= first or oldest >= last


def _only_leads_to(span: Span, request: str) -> bool:
    """ "Upgrade to 9" is no request for the upgrade from 9, and "from 10" none for the upgrade to 10."""
    if span.first == span.last:
        return False
    edge = r"\b{} \W?(?:dot)?" + re.escape(span.product) + r"\s?v?{}\b(?!\.[1-9])"
    first, last = (re.escape(".".join(map(str, version))) for version in (span.first, span.last))
    return any(re.search(edge.format(*pair), request.lower()) for pair in (("to", first), ("from", last)))


def _versions(product: str, text: str) -> list[Version]:
    found = re.findall(rf"(?<![a-z])(?:dot)?{re.escape(product)}\s?{_NUMBER}(?:{_ARROW}{_NUMBER})?", text)
    return [_version(number) for pair in found for number in pair if number]


def _version(number: str) -> Version:
    return tuple(map(int, number.split(".")))
