"""Requests to the main model: features' edits, a provider's refusal of them, and the usage that comes back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any

from .. import hermes
from ..prompt import Route
from ..prompt.wires.responses import sendable
from ..runtime import refusals, shaping
from ..runtime.profile import Profile
from . import lines
from .turns import Event, find

_resending: ContextVar[bool] = ContextVar("switchyard_resending", default=False)


def edit_request(profile: Profile, event: Event) -> dict[str, Any] | None:
    """Edits in place and returns the request too: callbacks share one copy, and the last return wins."""
    turn, route, body = find(profile, event), _route(event), event["request"]
    turn.sent = None  # if anything here fails, Hermes sends its own request
    stripped = lines.strip(profile, body)
    plain, session_id = dict(body), str(event.get("session_id") or "")
    sent = refusals.retried(turn, route, plain)
    if sent is None and hermes.is_housekeeping():
        sent = shaping.follow(profile, turn, route, plain, session_id)
    elif sent is None:
        sent = shaping.shape(profile, turn, route, plain, _number(event), session_id)
    if not stripped and sent == plain:
        return None
    sent = hermes.with_own_betas(sent, plain, turn.agent)
    body.clear()
    body.update(sent)
    return {"request": body, "source": "hermes-switchyard"}


def execute(profile: Profile, event: Event) -> Any:
    """An edit never costs the turn: if the request fails, it is sent again with less of ours in it."""
    send: Callable[[], Any] | None = partial(event["next_call"], sendable(event["request"]))
    turn = find(profile, event)
    while send:
        try:
            response = send()
        except Exception as error:
            if _resending.get() or not refusals.failed(turn, _status(error)):
                raise
        else:
            if _resending.get():
                return response
            if getattr(response, "status", None) != "failed":  # Responses can refuse so, and Hermes raises nothing
                refusals.succeeded(profile, turn)
                return response
            if not refusals.failed(turn, 0):
                return response
        resend = hermes.resender(turn.agent, event)  # `next_call` works only once
        send = partial(_as_resend, resend) if resend else None
    # Outside the handler, or Hermes finds the refusal in the chain and gives up.
    raise ConnectionError("the provider refused Switchyard's change; sending the request without it")


def observe_response(profile: Profile, event: Event) -> None:
    usage = {name: count for name, count in (event.get("usage") or {}).items() if isinstance(count, int)}
    shaping.answered(profile, find(profile, event), _route(event), usage, _number(event))


def _as_resend(resend: Callable[[], Any]) -> Any:
    """A resent request passes through `execute` again."""
    token = _resending.set(True)
    try:
        return resend()
    finally:
        _resending.reset(token)


def _status(error: BaseException) -> int | None:
    """The provider's status; 0 for an error that it sent inside a stream, and `None` if it did not answer."""
    for raised in (error, error.__cause__):
        if isinstance(status := getattr(raised, "status_code", None), int):
            return status
        if getattr(raised, "body", None):
            return 0
    return None


def _route(event: Mapping[str, Any]) -> Route:
    return Route(*(str(event.get(key) or "") for key in ("provider", "model", "base_url", "api_mode")))


def _number(event: Event) -> int:
    return int(event.get("api_call_count") or 1)
