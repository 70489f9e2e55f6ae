"""Which runs a replay needs, and sharing them out among workers."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue
from typing import NamedTuple

from hermes_switchyard import UsageError

from . import workers
from .runs import RULES, Installed, Played, Replay, Run

MODELS = {"anthropic": "claude-opus-4-7", "automatic": "replay", "none": "replay"}
_MOST_WORKERS = 4
_CALLS_WORTH_A_WORKER = 200  # each spends seconds importing Hermes before it plays one


class Choices(NamedTuple):
    rules: Sequence[str] = tuple(RULES)
    features: Sequence[str] | None = None
    """`None` is all that are installed."""
    alone: bool = True
    """Each feature is also run by itself."""
    models: Mapping[str, str] = MODELS
    jobs: int = min(os.cpu_count() or 1, _MOST_WORKERS)


def rules_for(model: str | None) -> str:
    return "anthropic" if "claude" in (model or "claude") else "automatic"


def models_with(model: str | None) -> Mapping[str, str]:
    """Claude stands under Anthropic's rules, and any other model under the other two."""
    if not model:
        return MODELS
    return {**MODELS, **dict.fromkeys(["anthropic"] if "claude" in model else ["automatic", "none"], model)}


def play(replay: Replay, choices: Choices, progress: Callable[[int, int], None]) -> dict[Run, Played]:
    """`progress` is told how many model calls have been played, and of how many."""
    calls = sum(len(recording.steps) for recording in replay.recordings)
    jobs = _workers_for(calls, choices)
    with ExitStack() as stack:
        hired = [stack.enter_context(workers.started(replay)) for _ in range(jobs)]
        threads = ThreadPoolExecutor(jobs)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        runs = _runs(choices, hired[0].installed())
        total, done = len(runs) * calls, 0
        idle: SimpleQueue[workers.Worker] = SimpleQueue()
        for worker in hired:
            idle.put(worker)

        def advance(played: int) -> None:
            nonlocal done
            done += played
            progress(done, total)

        def play_one(run: Run) -> Played:
            worker = idle.get()
            try:
                return worker.play(run, advance)
            finally:
                idle.put(worker)

        return dict(zip(runs, threads.map(play_one, runs), strict=True))


def _workers_for(calls: int, choices: Choices) -> int:
    """Plain Hermes plays so quickly that its runs are not counted."""
    most = choices.jobs if choices.alone else min(choices.jobs, len(choices.rules))
    return min(most, 1 + calls // _CALLS_WORTH_A_WORKER)


def _runs(choices: Choices, installed: Installed) -> list[Run]:
    """The longest first, so that the workers finish together."""
    together = tuple(installed.features if choices.features is None else sorted(set(choices.features)))
    if unknown := sorted(set(together) - set(installed.features)):
        raise UsageError(f"no feature is called {', '.join(unknown)}. Installed: {', '.join(installed.features)}")
    runs = [Run(together, rules, choices.models[rules]) for rules in choices.rules]
    alone = [(name,) for name in installed.acting if name in together and choices.alone]
    runs += [run._replace(features=one) for one in alone for run in runs]
    runs += [Run((), rules, choices.models[rules]) for rules in choices.rules]
    return list(dict.fromkeys(runs))
