"""Anchors: what stands in for an item that was set aside. One quotes the item and never summarises it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .. import payload
from ..evidence import evidence_id, ids_in, store_of
from ..settings import REHYDRATE, ContextKit
from .policy import Item

MARK = "JEV_CONTEXT_ANCHOR"
PREFIX_CHARS = 220

_REDACTED_CHARS = 4_000  # enough beyond any prefix that a secret is seen whole


def is_anchor(content: str) -> bool:
    return content.startswith(f"[{MARK} ")


def heading(key: str, chars: int, state: str, way_back: str, *, failed: bool = False, facts: str = "") -> str:
    """An anchor's first line. `way_back` is how this host lets `jev_context_rehydrate` be called."""
    facts = f"evidence_id={key} chars={chars}{' failed' if failed else ''}{facts}"
    return f"[{MARK} {facts}: {state}, {way_back} returns it]"


def key_of(item: Item) -> str:
    """Rehydrated evidence goes back to the id it came from, so that no anchor leads to another."""
    return _origin(item) or evidence_id(item.content)


def anchor(item: Item, redact: Callable[[str], str], way_back: str, prefix_chars: int = PREFIX_CHARS) -> str:
    key = key_of(item)
    # Naming the evidence that the item points to keeps that evidence in the store.
    inner = "".join(f" mentions={other}" for other in dict.fromkeys(ids_in(item.content)[:8]) if other != key)
    head = heading(key, len(item.content), "set aside", way_back, failed=item.failed, facts=inner)
    if not prefix_chars or payload.is_untrusted(item.content):
        return head
    return f"{head}\n{redact(item.content[:_REDACTED_CHARS])[:prefix_chars]}…"


def keep_originals(kit: ContextKit, items: Sequence[Item]) -> None:
    """Returns once they are on disk, or raises `StoreError`."""
    store = store_of(kit)
    store.reserve(*(item.content for item in items if not _origin(item)))
    store.settle()


def _origin(item: Item) -> str:
    rehydrated = item.tool == REHYDRATE and not item.failed
    return next(iter(ids_in(str(item.args.get("evidence_id")))), "") if rehydrated else ""
