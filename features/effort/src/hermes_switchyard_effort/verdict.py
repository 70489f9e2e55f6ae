"""How much reasoning a turn needs, before anything is known about its route."""

from __future__ import annotations

from typing import Literal

from attrs import frozen

Need = Literal["low", "medium", "keep"]


@frozen
class Verdict:
    need: Need
    reason: str
    ease: float = 0.0
    """The device's estimate, from 0 to 1, that less reasoning would do."""
    worth_asking: bool = False
    """Jev could settle it from the message alone."""
    jev_ms: float | None = None


NO_TASK = Verdict("keep", "kept_requested_no_task_text")
