"""The short replay that `setup` opens with."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from hermes_switchyard import Kit, UsageError
from hermes_switchyard.console.output import count
from hermes_switchyard.storage import dig

from . import figures, history, plan, workers
from .recordings import Recording
from .runs import Played, Replay, Run

MOST_CALLS = 200
PLAYS_FOR_SECONDS = 2.0
GIVES_UP_SECONDS = 30.0
_LOOKS_BACK = 30 * 86_400
_IN_FULL = "hermes switchyard bill --replay"


def lines(kit: Kit[Any], features: Sequence[str], settings: Mapping[str, object]) -> Iterator[str]:
    if not (recordings := _latest(kit)):
        return
    yield "Replaying your latest conversations, which takes a few seconds. Nothing is run or sent."
    model: Any = dig(kit.host_config, ("model", "default"))
    rules = plan.rules_for(model)
    run = Run(tuple(features), rules, plan.models_with(model)[rules], seconds=PLAYS_FOR_SECONDS)
    # One worker: a second would spend longer importing Hermes than the plain run takes.
    with (
        ThreadPoolExecutor(1) as thread,
        workers.started(Replay(recordings, kit.home, kit.host_config, settings)) as one,
    ):
        try:
            plain, ours = thread.submit(_compare, one, run).result(GIVES_UP_SECONDS)
        except (TimeoutError, KeyboardInterrupt):
            yield f"Skipped. See it later with: {_IN_FULL}"
            return
    conversations = sum(tally.calls > 0 for tally in plain.tallies)
    saved = 1 - sum(tally.cost for tally in ours.tallies) / sum(tally.cost for tally in plain.tallies)
    yield f"\n  With the recommended setup, they would have cost {_change(saved)}.\n"
    yield f"That is a sample of {count(plain.steps, 'model call')} in {count(conversations, 'conversation')}."
    yield figures.LIMIT
    yield f"For more history, and each feature's part: {_IN_FULL}"


def _compare(worker: workers.Worker, run: Run) -> tuple[Played, Played]:
    """Features that only serve others are left out, since loading a model and indexing with it can take a minute."""
    acting = worker.installed().acting
    ours = worker.play(run._replace(features=tuple(name for name in run.features if name in acting)))
    return worker.play(Run((), run.rules, run.model, most_steps=ours.steps)), ours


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
