"""What an address says about the request that is sent to it."""

from __future__ import annotations

import re

from . import verbs

_LOOPBACK = re.compile(r"(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?:/|$)")
_STARTS_A_JOB = re.compile(r"/(?:build|buildWithParameters|run|trigger)/?$")  # whose name says what it does
_LOOKUP_KEYS = re.compile(
    r"q|query|search|filter|fields|sort|order|page|per_page|limit|offset|size|format|pretty|raw|ref|recursive|state|v"
)


def is_loopback(address: str) -> bool:
    return bool(_LOOPBACK.match(address))


def of_fetching(address: str) -> str:
    """Many services act on a plain GET, so it only reads if neither its path nor its query may be an order."""
    location, _, query = address.partition("#")[0].partition("?")
    path = _STARTS_A_JOB.sub("", location.split("://")[-1].partition("/")[2])
    fields = [field.partition("=") for field in query.split("&") if field]
    orders = [value for key, _, value in fields if key in ("action", "cmd", "command", "do", "method", "op")]
    named = [action for name in (path.rstrip("/").rpartition("/")[2], *orders) for action in verbs.actions(name)[:1]]
    if alarming := [action for action in named if action not in verbs.HARMLESS]:
        # With no query it is as likely a page about the thing.
        return alarming[0] if fields and not is_loopback(address) else "unknown"
    plain = named[:1] == ["reads"] or all(_LOOKUP_KEYS.fullmatch(key) for key, _, _ in fields)
    return "reads" if plain and "unknown" not in named else "unknown"
