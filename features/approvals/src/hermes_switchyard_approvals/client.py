"""The reviewer as an object shaped like a chat client, for a Hermes that takes one."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from . import _hermes, slips


class Client:
    api_key = ""
    base_url = "switchyard://"

    def __init__(self) -> None:
        self.chat = SimpleNamespace(completions=self)

    def create(self, **request: Any) -> object:
        message = SimpleNamespace(role="assistant", content=slips.take(request), tool_calls=None)
        choice = SimpleNamespace(index=0, finish_reason="stop", message=message, delta=message)
        reply = SimpleNamespace(id="switchyard", model="switchyard", choices=[choice], usage=None)
        return iter([reply]) if request.get("stream") else reply

    def close(self) -> None:
        """There is no connection."""


def register() -> None:
    _hermes.register_client(Client)
