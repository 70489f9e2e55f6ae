"""The short replay that `setup` opens with."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hermes_switchyard import Kit, UsageError
from hermes_switchyard.console.output import count
from hermes_switchyard.storage import dig

from . import figures, history, plan
from .recordings import Recording
from .runs import Replay

MOST_CALLS = 200
SECONDS = 10
_LOOKS_BACK = 30 * 86_400
_IN_FULL = "hermes switchyard bill --replay"


def lines(kit: Kit[Any], features: Sequence[str], settings: Mapping[str, object]) -> Iterator[str]:
    if not (recordings := _latest(kit)):
        return
    calls = sum(len(recording.steps) for recording in recordings)
    sample = f"{count(calls, 'model call')} of your {count(len(recordings), 'latest conversation')}"
    yield f"Replaying {sample}. Nothing is run or sent."
    model: Any = dig(kit.host_config, ("model", "default"))
    rules = plan.rules_for(model)
    choices = plan.Choices([rules], features, alone=False, models=plan.models_with(model), jobs=2, seconds=SECONDS)
    try:
        played = plan.play(Replay(recordings, kit.home, kit.host_config, settings), choices, lambda done, total: None)
    except TimeoutError:
        yield f"That takes more than {SECONDS} seconds here. See it later with: {_IN_FULL}"
        return
    saved = figures.figures(recordings, played)["rules"][rules]["together"]["saved_share"]
    yield f"\n  With the recommended setup, they would have cost {_change(saved)}.\n"
    yield "That is a replay: it prices the recorded replies, and cannot show whether the model would have"
    yield f"answered as well. For more history, and each feature's part: {_IN_FULL}"


def _latest(kit: Kit[Any]) -> list[Recording]:
    """The oldest of them is cut short, to keep to `MOST_CALLS`."""
    try:
        found = history.read(kit.home, time.time() - _LOOKS_BACK, MOST_CALLS)
    except UsageError:  # there is no history, or none that can be read
        return []
    recordings = [recording for recording in found if recording.steps]
    room = MOST_CALLS - sum(len(recording.steps) for recording in recordings[1:])
    return [*(oldest._replace(steps=oldest.steps[:room]) for oldest in recordings[:1]), *recordings[1:]]


def _change(saved: float) -> str:
    if abs(saved) < 0.005:
        return "about the same"
    return f"{abs(saved):.0%} {'less' if saved > 0 else 'more'}"
