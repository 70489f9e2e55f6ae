"""Who sent the message that a gateway is handling. Hermes tells a slash command neither that nor the conversation."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any, NamedTuple

from . import internals


class _Incoming(NamedTuple):
    gateway: Any
    event: Any


# A gateway handles each message in a task of its own, and passes the task's context to the threads that it uses.
_incoming: ContextVar[_Incoming | None] = ContextVar("switchyard_incoming", default=None)


def note_sender(event: Any = None, gateway: Any = None, **_: object) -> None:
    """For `pre_gateway_dispatch`."""
    _incoming.set(_Incoming(gateway, event))


def is_gateway() -> bool:
    running = internals.GATEWAY.loaded()
    return _incoming.get() is not None or bool(running and running())


def may_change_settings(message: str | None = None) -> bool:
    """In a gateway, only its admins may, if it has any. In doubt, no.

    A message that was queued runs in the context of the one before, so a turn gives its `message` to be checked.
    """
    if (incoming := _incoming.get()) is None:
        return not is_gateway()
    gateway, event = incoming
    try:
        if message is not None and event.text.strip() not in message:
            return False
        if policy_of_runner := internals.RUNNER_POLICY.find():
            policy = policy_of_runner(gateway, event.source)
        else:
            policy = internals.SLASH_POLICY.find()(gateway.config, event.source)
        return bool(policy.is_admin(event.source.user_id))
    except Exception:
        return False


def gateway_session() -> str:
    """The id of the sender's conversation. Empty if they have none yet, or outside a gateway."""
    if (incoming := _incoming.get()) is None:
        return ""
    gateway, event = incoming
    try:
        key = internals.SESSION_KEY.of(gateway)(event.source)
        return str(internals.PEEK_SESSION.of(gateway.session_store)(key) or "")
    except Exception:
        return ""
