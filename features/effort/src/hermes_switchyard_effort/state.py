"""What is remembered about a turn, a conversation and a profile."""

from __future__ import annotations

from collections import deque
from typing import Any

from attrs import Factory, define

from hermes_switchyard import Conversation, Kit, Route

from .costs import Stake
from .dial import Dial
from .policy import Choice, Progress
from .settings import Settings
from .verdict import NO_TASK, Verdict

RECENT_DECISIONS = 5


@define
class TurnState:
    verdict: Verdict = NO_TASK
    progress: Progress = Factory(Progress)
    cap: str = ""
    chosen: list[Choice] = Factory(list)
    """One for each change of level."""
    sent: str = ""
    """The level of the request in flight, which in shadow or after a refusal is not the one chosen."""


@define
class Memory:
    """A conversation's, or the profile's for all of its conversations."""

    mode: str | None = None
    route: Route | None = None
    dial: Dial | str | None = None
    """With `route`, from the latest request: Hermes tells a turn neither until after Jev would be asked."""
    recent: deque[str] = Factory(lambda: deque(maxlen=RECENT_DECISIONS))
    explained: str = ""
    """The last reason given for not adapting, so that it is not repeated."""


@define
class ConversationState(Memory):
    stake: Stake = Factory(Stake)
    """At the latest request, and when that was."""
    staked_at: float = 0.0
    answered: tuple[str, str] = ("", "")
    """The cap and the level of the latest request that was answered."""


def profile_memory(kit: Kit[Any]) -> Memory:
    return kit.shared(_new_memory)


def mode_of(kit: Kit[Settings], conversation: Conversation | None) -> str:
    own = conversation.state(ConversationState).mode if conversation else None
    return own or profile_memory(kit).mode or kit.settings.adaptive_reasoning_effort_mode


def _new_memory(kit: Kit[Any]) -> Memory:
    return Memory()
