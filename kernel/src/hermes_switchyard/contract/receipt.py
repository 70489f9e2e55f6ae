"""One record of what was decided, why, by which tier, how fast and at what cost."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from typing import Any

from attrs import Factory, frozen

KERNEL = "kernel"
"""The `feature` of the kernel's own receipts: one `turn` per turn, one `request` per hosted request."""
TRIAL = "try"
"""The `platform` of what `switchyard try` decided."""


@frozen(kw_only=True)
class Receipt:
    """Decisions that share a hosted request each repeat its bill, so add up only the `request` receipts."""

    id: str = Factory(lambda: os.urandom(8).hex())
    at: float = Factory(time.time)
    session_id: str = ""
    turn_id: str = ""
    platform: str = ""
    feature: str
    event: str
    """The hook or tool that decided."""
    outcome: str
    reason: str
    tier: str = "device"
    """`device` or `jev`."""
    shadow: bool = False
    latency_ms: float = 0.0
    model: str | None = None
    request_id: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    """US dollars; `None` if unknown."""
    detail: Mapping[str, Any] = Factory(dict)
    amounts: Mapping[str, float] = Factory(dict)

    @property
    def counted(self) -> bool:
        """A trial is left out of all sums, except for the requests it paid for."""
        return self.platform != TRIAL or self.event == "request"


class ReceiptsError(Exception):
    """The receipts cannot be used: `receipts_newer`, `_corrupt`, `_busy` or `_unavailable`."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
