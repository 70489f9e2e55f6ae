"""What the guard can hold against a step."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import NamedTuple


class Reason(StrEnum):
    """Why a step is left to the main model."""

    WOULD_PAY = auto()
    WOULD_DESTROY = auto()
    WOULD_SIGN_IN = auto()
    WOULD_MOVE_FILE = auto()
    CONSEQUENCE_UNCLEAR = auto()
    ALREADY_SUBMITTED = auto()


class Concern(NamedTuple):
    reason: Reason
    evidence: str = ""
    """The page's own words, or those of the request."""


class Terms(NamedTuple):
    """What speaks against the requests that a step may cause, whatever they hold."""

    on_writes: Concern | None = None
    on_reads: Concern | None = None
    looks_around: bool = False
