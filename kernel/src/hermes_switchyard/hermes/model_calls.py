"""What editing a model request takes from Hermes: tools' names, prices, headers, and a way to send it again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from ..prompt import Prices
from . import internals

_SUBSCRIPTION_PREFIX = "mcp__"
_BETAS = "anthropic-beta"
_OF_ONE_CALL = ("request", "original_request", "next_call", "middleware_trace")


def own_tool_name(name: str) -> str:
    """On an Anthropic subscription Hermes sends `read_file` as `mcp__read_file`, and some tools under an alias."""
    registry = internals.TOOL_REGISTRY.loaded() if name.startswith(_SUBSCRIPTION_PREFIX) else None
    if registry is None:
        return name
    bare = name.removeprefix(_SUBSCRIPTION_PREFIX)
    registered = (known for known in (name, f"mcp_{bare}") if registry.get_toolset_for_tool(known))
    return str(next(registered, None) or (internals.TOOL_ALIASES.loaded() or {}).get(bare, bare))


@lru_cache(maxsize=64)
def prices(model: str, provider: str) -> Prices | None:
    """From the table that Hermes ships. Its public look-up may go to the network."""
    route, lookup = internals.BILLING_ROUTE.find(), internals.PRICE_LIST.find()
    try:
        entry = lookup(route(model, provider=provider)) or lookup(route(model))
        cached = (entry.cache_read_cost_per_million, entry.cache_write_cost_per_million)
        read, write = (None if price is None else float(price) for price in cached)
        return Prices(float(entry.input_cost_per_million), float(entry.output_cost_per_million), read, write)
    except (AttributeError, TypeError):
        return None


def parent_session(agent: object, session_id: str) -> str:
    """The session that this one was compacted or branched from, if any."""
    sessions = internals.SESSIONS.of(agent)
    return str(((sessions and sessions.get_session(session_id)) or {}).get("parent_session_id") or "")


def with_own_betas(body: Mapping[str, Any], plain: Mapping[str, Any], agent: object) -> Mapping[str, Any]:
    """A request's `anthropic-beta` replaces the client's, so one that we added must repeat those."""
    headers = body.get("extra_headers") or {}
    if _BETAS not in headers or _BETAS in (plain.get("extra_headers") or {}):
        return body
    own = getattr(internals.ANTHROPIC_CLIENT.of(agent), "default_headers", {}).get(_BETAS)
    return {**body, "extra_headers": {**headers, _BETAS: f"{own},{headers[_BETAS]}"}} if own else body


def resender(agent: Any, event: Mapping[str, Any]) -> Callable[[], Any] | None:
    """Sends a failed request again at once, through every plugin's middleware, using none of the user's retries."""
    edit, execute = internals.REQUEST_MIDDLEWARE.find(), internals.EXECUTION_MIDDLEWARE.find()
    send = (internals.SEND_WHOLE if internals.NO_STREAMING.of(agent) else internals.SEND_STREAMING).of(agent)
    if not (edit and execute and send):
        return None
    context = {name: value for name, value in event.items() if name not in _OF_ONE_CALL}

    def resend() -> Any:
        request = edit(event["original_request"], **context)
        passed_on = {"original_request": request.original_payload, "middleware_trace": request.trace}
        return execute(request.payload, send, **passed_on, **context)

    return resend
