"""The two kinds of prompt cache: one that follows `cache_control` markers, and one that needs none."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .parts import CHARACTERS_PER_TOKEN, LIVES, Part, Request, Tokens, chain

LOOK_BACK = 20
"""How many blocks before a marker are searched for an entry."""
GRAIN = 512
"""An automatic cache matches in steps of this many characters."""


class _Prefix(NamedTuple):
    digest: bytes
    tokens: int
    life: int


class _Entry(NamedTuple):
    used: float
    life: int


class NoCache:
    def bill(self, model: str, request: Request, now: float) -> Tokens:
        return Tokens(sum(part.size for part in request.parts) // CHARACTERS_PER_TOKEN, 0, 0, 0)


class AutomaticCache:
    """The longest prefix that was sent within the hour is read. Writing costs nothing extra."""

    def __init__(self) -> None:
        self._used: dict[bytes, float] = {}

    def bill(self, model: str, request: Request, now: float) -> Tokens:
        grains = [grain for part in request.parts for grain in _grains(part)]
        prefixes = _prefixes(model, request._replace(parts=grains))
        known = (prefix for prefix in prefixes if prefix.digest in self._used)
        read = max((prefix.tokens for prefix in known if now - self._used[prefix.digest] <= LIVES["1h"]), default=0)
        self._used.update((prefix.digest, now) for prefix in prefixes)
        return Tokens(prefixes[-1].tokens - read, read, 0, 0)


class MarkedCache:
    """Anthropic's rules: entries exist only where a request had a marker."""

    def __init__(self) -> None:
        self._entries: dict[bytes, _Entry] = {}

    def bill(self, model: str, request: Request, now: float) -> Tokens:
        self._entries = {digest: entry for digest, entry in self._entries.items() if now - entry.used <= entry.life}
        prefixes = _prefixes(model, request)
        markers = [place for place, prefix in enumerate(prefixes) if prefix.life]
        searched = {place for marker in markers for place in range(max(0, marker - LOOK_BACK), marker + 1)}
        hit = max((place for place in searched if prefixes[place].digest in self._entries), default=-1)
        read = prefixes[hit].tokens if hit >= 0 else 0

        for place in sorted({hit, *markers} - {-1}, reverse=True):
            prefix = prefixes[place]
            if place > hit:
                life = prefix.life
            elif prefix.digest in self._entries:
                life = self._entries[prefix.digest].life
            else:  # nothing was paid for it, so it cannot outlive the entry that it is part of
                life = min(prefix.life, self._entries[prefixes[hit].digest].life)
            self._entries[prefix.digest] = _Entry(now, life)

        cached = max([read, *(prefixes[marker].tokens for marker in markers)])
        lasting = max([read, *(prefixes[marker].tokens for marker in markers if prefixes[marker].life > LIVES["5m"])])
        return Tokens(prefixes[-1].tokens - cached, read, cached - read, lasting - read)


def _prefixes(model: str, request: Request) -> list[_Prefix]:
    """The prefix that ends with each part. The reasoning level comes between the system prompt and the messages."""
    digest, size, prefixes = model.encode(), 0, []
    for part in request.parts:
        level = "" if part.kind in ("tool", "system") else request.effort
        digest = chain(digest, level, part.kind, part.name, part.text)
        size += part.size
        prefixes.append(_Prefix(digest, size // CHARACTERS_PER_TOKEN, part.life))
    return prefixes


def _grains(part: Part) -> Iterator[Part]:
    if part.kind == "image" or len(part.text) <= GRAIN:
        yield part
        return
    for start in range(0, len(part.text), GRAIN):
        yield part._replace(text=part.text[start : start + GRAIN])
