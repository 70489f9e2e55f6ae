"""Signed thinking, bound to everything that came before it.

A block stays valid while the tools, system prompt and earlier messages are unchanged. Moving cache markers, changing
the top-level effort and leaving out the oldest thinking blocks are not changes. Leaving out one between others is.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .parts import Part, RefusedError, chain

STALE = (
    "Invalid `signature` in `thinking` block. The block is bound to a different conversation. Remove the block, or set "
    '`thinking.block_binding.prefix_mismatch_behavior` to "drop_block".'
)


class _Signed(NamedTuple):
    text: str
    prefix: bytes
    previous: str
    """The signature of the thinking block before it, when it was made."""


class Signatures:
    def __init__(self) -> None:
        self._signed: dict[str, _Signed] = {}

    def sign(self, text: str, parts: Sequence[Part]) -> str:
        """Sign the thinking that answers these parts."""
        prefix, previous = b"", ""
        for part in parts:
            if part.kind == "thinking":
                previous = part.name
            else:
                prefix = chain(prefix, part.kind, part.name, part.text)
        signature = chain(prefix, previous, text).hex()
        self._signed[signature] = _Signed(text, prefix, previous)
        return signature

    def stale(self, parts: Sequence[Part]) -> list[Part]:
        """The thinking blocks whose prefix has changed. One that was never signed, or was edited, is refused."""
        prefix, previous, stale = b"", "", []
        for part in parts:
            if part.kind != "thinking":
                prefix = chain(prefix, part.kind, part.name, part.text)
                continue
            signed = self._signed.get(part.name)
            if signed is None or signed.text != part.text:
                raise RefusedError(f"{part.path}: Invalid `signature` in `thinking` block")
            if signed.prefix == prefix and previous in ("", signed.previous):
                previous = part.name
            else:
                stale.append(part)
        return stale
