"""A past session as the re-ranker sees it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import evolve, frozen

from hermes_switchyard import Excerpt, text_of
from hermes_switchyard.text.ranking import BM25

PREVIEW_CHARS = 160

_MESSAGE_CHARS = 300  # of each message near a hit, for ranking on the device
_HIT_MARK = re.compile(">>>|<<<")
_CUT_WORD = re.compile(r"\A\.\.\.\S*|(?<!\S)\S*\.\.\.\Z")
_CONTACT = re.compile(
    r"(?<![\w.+%-])[\w.+%-]++@[\w-]++(?:\.[\w-]++)+"
    r"|(?<![\w+])\+\d(?:[ ().-]{0,2}\d){7,14}(?!\w)"
    r"|(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?![\w-])"
    r"|(?<![\w.:-])0\d{1,4}(?:[ -]?\d){7,9}(?![\w-])"
)


@frozen
class Card:
    session_id: str
    title: str
    snippet: str
    anchors: Mapping[str | int, str]
    """The messages that matched, by id, each with a preview if there is one."""
    messages: tuple[str, ...] = ()
    """More of the session. It stays on the device."""

    @classmethod
    def of(cls, hit: Mapping[str, Any]) -> Card:
        """From one of `session_search`'s results, or from the caller's own card."""
        ids = [hit.get("match_message_id"), *hit.get("match_message_ids", ())]
        anchors = {anchor["message_id"]: anchor.get("preview") or "" for anchor in hit.get("match_anchors", ())}
        return cls(
            hit["session_id"],
            hit.get("title") or "",
            # Marks and cuts can fall inside a secret, which redaction would then not recognise.
            _CUT_WORD.sub("…", _HIT_MARK.sub("", hit.get("snippet") or "").strip()),
            anchors or dict.fromkeys((message for message in ids if message is not None), ""),
        )

    @classmethod
    def with_messages(cls, hit: Mapping[str, Any]) -> Card:
        nearby = (message for part in ("bookend_start", "messages") for message in hit.get(part) or ())
        messages = tuple(text_of(message.get("content")) for message in nearby if message.get("role") != "tool")
        return evolve(cls.of(hit), messages=messages)

    @property
    def first_match(self) -> str | int | None:
        return next(iter(self.anchors), None)

    def sendable(self, limit: int) -> Excerpt:
        return without_contacts(f"{self.title}: {self.snippet}" if self.title else self.snippet, limit)


def without_contacts(text: str, limit: int) -> Excerpt:
    """The kernel removes secrets. Old conversations also lose e-mail addresses and phone numbers."""
    return Excerpt(_CONTACT.sub("[contact]", text), limit)


def distinct(cards: Iterable[Card]) -> list[Card]:
    first: dict[str, Card] = {}
    for card in cards:
        first.setdefault(card.session_id, card)
    return list(first.values())


def best_matches(query: str, texts: Mapping[Any, str]) -> list[Any]:
    """The keys of the texts that share a word with `query`, best first."""
    keys = list(texts)
    return [keys[position] for position, _ in BM25(texts.values()).top(query)]


def searchable(card: Card) -> str:
    nearby = (message[:_MESSAGE_CHARS] for message in card.messages)
    return "\n".join([card.title, card.title, card.snippet, *card.anchors.values(), *nearby])  # a title counts double
