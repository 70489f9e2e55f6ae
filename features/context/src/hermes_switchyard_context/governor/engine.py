"""The `jev` context engine. Hermes calls it directly, so it does the containing that the kernel does for hooks."""

from __future__ import annotations

from hermes_switchyard import Deadline, Decision, Turn

from .. import _hermes
from ..settings import ContextKit


def new_engine(registering: ContextKit) -> object | None:
    def compact(
        session_id: str, messages: _hermes.Messages, fullness: float, focus: str, model: str
    ) -> _hermes.Messages | None:
        from .compaction import compact

        kit, clock = registering.serving(), Deadline(0)
        if not kit.active:
            return None
        conversation = kit.conversation(session_id)
        turn = conversation.turn or Turn("", conversation)
        try:
            decision = compact(kit, turn, messages, fullness=fullness, focus=focus, model=model)
        except Exception as error:
            decision = Decision("delegated", "feature_raised", detail={"error": type(error).__name__})
        kit.record(decision, turn, event="compaction", latency_ms=clock.elapsed_ms)
        return None if kit.shadow or not decision.effect else [dict(message) for message in decision.effect]

    return _hermes.context_engine(registering.host_config, compact)
