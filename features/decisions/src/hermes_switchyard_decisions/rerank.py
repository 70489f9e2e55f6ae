"""`jev_session_search_rerank`: past sessions in order of fit, by Jev if it may be asked and otherwise by BM25."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs

from hermes_switchyard import Choice, JevError, Kit, Screen, ToolCall, ToolError
from hermes_switchyard.text.ranking import STOP_WORDS

from . import _hermes
from .asking import Asking, Result
from .cards import PREVIEW_CHARS, Card, best_matches, distinct, searchable, without_contacts
from .choose import ranked
from .settings import Settings

_QUERY_CHARS = 1200
_FAULTS = {"invalid_response", "request_too_large"}
_SEARCH_SYNTAX = re.compile(r'["*]|\b(?:AND|OR|NOT|NEAR)\b')
_NOTHING: dict[str, Any] = {
    "status": "empty",
    "order": (),
    "fts_order_preserved": True,
    **dict.fromkeys(
        ("selected_session_id", "match_message_id", "confidence", "winning_probability", "fail_open_reason")
    ),
}


@attrs.frozen
class Order:
    cards: Sequence[Card]
    reason: str
    selected: bool = True
    """False when the cards are still in search order for want of a better one."""
    scores: Mapping[str, Any] = attrs.Factory(dict)


def jev_session_search_rerank(kit: Kit[Settings], call: ToolCall) -> Result:
    query, asking = call.args["query"], Asking(kit, call)
    searched = "candidates" not in call.args
    found = distinct(_search(kit, call) if searched else map(Card.of, call.args["candidates"]))
    withheld = _flagged(kit.service(Screen), found)
    cards = [card for card in found if card.session_id not in withheld]

    def option(name: str) -> Any:
        return call.args.get(name, getattr(kit.settings, f"session_search_rerank_{name}"))

    thresholds = {name: option(f"{name}_threshold") for name in ("choice_confidence", "winning_probability")}
    always = {"thresholds": thresholds, "shortlist_size": len(cards), **({"withheld": withheld} if withheld else {})}
    if not cards:
        return asking.result("empty", "no_sessions", _NOTHING | always)

    objection = asking.objection or _marked(kit, call, cards)
    if len(cards) == 1:
        order = Order(cards, "only_session")
    elif objection:
        order = _on_device(query, cards)
    else:
        order = _by_jev(asking, query, cards, thresholds, int(option("max_card_chars")))

    best, status = order.cards[0], "selected" if order.selected else "fail_open"
    message = best.first_match
    if order.selected and call.args.get("pick_match_message", True):
        message = _best_message(None if objection else asking, query, best)
    fields = {
        **_NOTHING,
        **always,
        "status": status,
        "selected_session_id": best.session_id,
        "match_message_id": message,
        "order": [card.session_id for card in order.cards],
        "fts_order_preserved": list(order.cards) == cards,
        "fail_open_reason": None if order.selected else order.reason,
        **order.scores,
    }
    if searched:  # the caller has not seen them
        fields["sessions"] = [_shown(card) for card in order.cards]
    detail = {"kept_local": objection} if objection else {}
    return asking.result(status, order.reason, fields, sessions=len(cards), **detail)


def _search(kit: Kit[Settings], call: ToolCall) -> list[Card]:
    """Hermes wants every word to match, which a question rarely does. So any word will do as a second try."""
    if not _hermes.may_search(kit.host_config, call.turn.platform):
        raise ToolError("invalid_request", "candidates is required: session search is switched off here")
    query = call.args["query"].strip()
    if not query:
        raise ToolError("invalid_request", "query is blank")
    words = [word for word in re.findall(r"\w+", query.lower()) if word not in STOP_WORDS]
    loose = [] if _SEARCH_SYNTAX.search(query) or words in ([], [query.lower()]) else [" OR ".join(words)]
    return [Card.with_messages(hit) for hit in _hermes.search(kit.home, [query, *loose], call.turn.conversation.id)]


def _flagged(screen: Screen | None, cards: Sequence[Card]) -> dict[str, Sequence[str]]:
    """The screen's codes for each card that gives the agent orders. Neither Jev nor the agent is shown those."""
    if screen is None:
        return {}
    texts = {card.session_id: "\n".join([card.title, card.snippet, *card.anchors.values()]) for card in cards}
    return {name: codes for name, text in texts.items() if (codes := screen.findings(text))}


def _marked(kit: Kit[Settings], call: ToolCall, cards: Sequence[Card]) -> str | None:
    """A snippet may come from under a confidentiality marking without showing it."""
    text = "\n".join(part for card in cards for part in (card.title, card.snippet, *card.messages))
    hosting = kit.hosting(attrs.evolve(call.turn, message=text))
    return None if hosting else hosting.reason


def _on_device(query: str, cards: Sequence[Card]) -> Order:
    by_id = {card.session_id: card for card in cards}
    matches = best_matches(query, {name: searchable(card) for name, card in by_id.items()})
    ordered = distinct([*(by_id[name] for name in matches), *cards])
    return Order(ordered, "word_match" if matches else "no_word_match", selected=bool(matches))


def _by_jev(asking: Asking, query: str, cards: Sequence[Card], thresholds: Mapping[str, float], limit: int) -> Order:
    options = {card.session_id: card.sendable(limit) for card in cards}
    question = Choice("Which past session is `query` looking for?", options)
    try:
        answer = asking.ask(_state(query), {"session": question}).choice("session")
    except ToolError:
        return Order(cards, "request_too_large", selected=False)
    except JevError as error:
        return Order(cards, error.reason if error.reason in _FAULTS else "provider_failed", selected=False)
    scores = {"confidence": answer.confidence, "winning_probability": answer.probability}
    confidence = answer.probability if answer.confidence is None else answer.confidence
    for name, value in (("choice_confidence", confidence), ("winning_probability", answer.probability)):
        if value < thresholds[name]:
            return Order(cards, f"{name}_below_threshold", selected=False, scores=scores)
    by_id = {card.session_id: card for card in _on_device(query, cards).cards}  # orders those that Jev ties at 0
    return Order([by_id[name] for name in ranked(answer, list(by_id))], "asked", scores=scores)


def _best_message(asking: Asking | None, query: str, card: Card) -> str | int | None:
    previews = {message: preview for message, preview in card.anchors.items() if preview}
    if len(previews) < 2:
        return card.first_match
    if asking is None:
        return next(iter(best_matches(query, previews)), card.first_match)
    ids = {str(message): message for message in previews}
    options = {name: without_contacts(previews[message], PREVIEW_CHARS) for name, message in ids.items()}
    with suppress(JevError):  # the session is the answer; its first match will do
        reply = asking.ask(_state(query), {"message": Choice("Which message best matches `query`?", options)})
        return ids[reply.choice("message").choice]
    return card.first_match


def _state(query: str) -> dict[str, object]:
    return {"query": without_contacts(query, _QUERY_CHARS)}


def _shown(card: Card) -> dict[str, Any]:
    return {
        "session_id": card.session_id,
        "title": card.title,
        "snippet": card.snippet,
        "match_message_id": card.first_match,
    }
