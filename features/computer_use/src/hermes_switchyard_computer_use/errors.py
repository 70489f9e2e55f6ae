"""The ways in which a step fails or a run ends early."""

from __future__ import annotations

from .guard.concerns import Concern


class StaleTargetError(Exception):
    """The control changed or was covered after it was chosen. Nothing was done to it."""


class RunError(Exception):
    """Ends a run. Without a `status` it is a failure, and a partial one if anything was done."""

    def __init__(self, phase: str, reason: str, status: str = "", **extra: object) -> None:
        super().__init__(reason)
        self.phase, self.reason, self.status, self.extra = phase, str(reason), status, extra


class RefusedError(RunError):
    """Ends a run because the surface would not carry out an action. Nothing was done."""


class HeldError(RunError):
    """Ends a run because a request of its last action was not let out."""

    def __init__(self, concern: Concern) -> None:
        super().__init__("consequence", concern.reason, "blocked")
        self.concern = concern
