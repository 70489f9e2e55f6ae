"""Answers to reviews, settled before Hermes asks for them. They are never late: Hermes would ask the main model.

There is one set for the whole process, as Hermes has one registry of providers for all its profiles.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

from attrs import Factory, define

from .hosted import Answer

_MAX_SLIPS = 256
_SLIP_SECONDS = 60
_BY_CAUTION = ("APPROVE", "ESCALATE", "DENY")


@define(eq=False)
class Slip:
    """The answer to one review, good for one request."""

    command: str
    answer: Answer = "ESCALATE"
    made: float = Factory(time.monotonic)


_slips: deque[Slip] = deque(maxlen=_MAX_SLIPS)
_lock = threading.Lock()


def expect(command: str) -> Slip:
    with _lock:
        _slips.append(slip := Slip(command.strip()))
    return slip


def take(request: Mapping[str, Any]) -> Answer:
    """Two commands can look the same once their comments are gone. Both then get the more cautious answer."""
    try:
        command = request["messages"][-1]["content"].partition("<command>")[2].rpartition("</command>")[0].strip()
    except (LookupError, TypeError, AttributeError):
        return "ESCALATE"
    with _lock:
        fresh = (slip for slip in _slips if time.monotonic() - slip.made < _SLIP_SECONDS and slip.command == command)
        slips = sorted(fresh, key=lambda slip: _BY_CAUTION.index(slip.answer))
        if not slips:
            return "ESCALATE"
        _slips.remove(slips[0])
        return slips[-1].answer
