"""Judge a request as it leaves the browser. Whatever a page's language, its addresses and keys are mostly English."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, unquote, urlsplit

from attrs import frozen

from .concerns import Concern, Reason, Terms

_READING_METHODS = {"GET", "HEAD", "OPTIONS"}
_BODY_CHARS = 100_000
_DESTROYING = {"delete", "del", "destroy", "remove", "erase", "purge", "wipe", "trash", "terminate", "deactivate"}
_PAYING = {"pay", "charge", "purchase", "buy", "sell", "withdraw", "donate"}
_PAID_FOR = {
    "payment",
    "payments",
    "charges",
    "checkout",
    "order",
    "orders",
    "transfer",
    "transfers",
    "payouts",
    "bids",
}
_PAYMENT_KEYS = {"amount", "card", "cvv", "cvc", "iban", "payment", "payee"}
_LOOKING = {"search", "list", "filter", "lookup", "status", "track", "quote", "estimate", "preview"}
_BOOKKEEPING = {"analytics", "collect", "telemetry", "metrics", "beacon", "track", "rum", "consent"}
_ACTION_KEYS = {"action", "op", "operation", "operationname", "cmd", "command", "do", "intent", "method", "_method"}
_MUTATION = re.compile(r"\s*mutation\b([^{]*\{[^({]*)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@frozen(slots=False)
class Outgoing:
    method: str
    url: str
    headers: Mapping[str, str]
    body: str
    kind: str
    """Chromium's resource type: `document`, `fetch`, `xhr`, `ping`, `image` and so on."""
    page_url: str

    @property
    def writes(self) -> bool:
        query = self._entries.get("query", "")
        reads_graphql = re.match(r"\s*(?:query\b[^{]*)?\{", query) and not _MUTATION.search(query)
        return self.method not in _READING_METHODS and not reads_graphql

    @property
    def is_bookkeeping(self) -> bool:
        """It reports on the visitor, so holding it back does not fail the step."""
        if self.kind == "document":
            return False
        elsewhere = _site(self.url) != _site(self.page_url)
        untyped = self.headers.get("content-type", "text/plain").startswith("text/plain")
        return not _BOOKKEEPING.isdisjoint(self._path[-2:]) or (elsewhere and untyped and self.method == "POST")

    def objection(self, terms: Terms) -> Concern | None:
        if self.writes:
            return self._objection_to_write(terms) or terms.on_writes
        if self.kind not in {"document", "fetch", "xhr"}:
            return None
        address = urlsplit(self.url)
        words = set(self._actions)
        if address.query or self.kind != "document":  # /wiki/Purge is an article
            words.add(PurePosixPath(address.path).stem.lower())
        return self._concern(words, _PAYING) or terms.on_reads

    def _objection_to_write(self, terms: Terms) -> Concern | None:
        words = {*self._actions, self.method.lower(), self.headers.get("x-http-method-override", "").lower()}
        if _LOOKING.isdisjoint(self._path[-1:]):
            words.update(self._path)
        keys = {word for key in self._entries for word in _words(key)[:1]}
        # A search or a basket may well carry an amount.
        words |= keys & _DESTROYING if terms.looks_around else keys & (_DESTROYING | _PAYMENT_KEYS)
        return self._concern(words, _PAYING | _PAID_FOR | _PAYMENT_KEYS)

    def _concern(self, words: set[str], paying: set[str]) -> Concern | None:
        for reason, telling in ((Reason.WOULD_DESTROY, _DESTROYING), (Reason.WOULD_PAY, paying)):
            if found := sorted(words & telling):
                return Concern(reason, f"{self.method} {urlsplit(self.url).path} ({', '.join(found)})")
        return None

    @cached_property
    def _path(self) -> list[str]:
        return _words(unquote(urlsplit(self.url).path))

    @cached_property
    def _actions(self) -> list[str]:
        """The words of what the request says it does. What the user typed is not among them."""
        named = [value for key, value in self._entries.items() if key.lower() in _ACTION_KEYS]
        mutation = _MUTATION.match(self._entries.get("query", ""))
        return _words(" ".join([*named, mutation[1] if mutation else ""]))

    @cached_property
    def _entries(self) -> dict[str, str]:
        """The keys of the address and the body that have a value."""
        entries = [*parse_qsl(urlsplit(self.url).query), *_body_entries(self.body[:_BODY_CHARS])]
        return {key: value for key, value in entries if value.lower() not in {"", "0", "false", "none"}}


def _body_entries(body: str) -> list[tuple[str, str]]:
    try:
        return list(_json_entries("", json.loads(body)))
    except (ValueError, RecursionError):
        parts = re.findall(r'; name="([^"]*)"\r\n\r\n([^\r]*)', body)
        return parts or parse_qsl(body)


def _json_entries(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _json_entries(inner_key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _json_entries(key, inner)
    else:
        yield key, str(value)


def _words(identifier: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(identifier)]


def _site(url: str) -> list[str]:
    return (urlsplit(url).hostname or "").split(".")[-2:]
