"""One run: every recording, with one set of features, under one kind of cache."""

from __future__ import annotations

import heapq
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard.driver import ReplayDriver
from hermes_switchyard.prompt import AUTOMATIC, MARKERS, NO_CACHE, ProviderCache

from .. import _hermes
from . import scratch
from .player import Hidden, Player, Stage, Tally
from .recordings import Recording

Tools = Mapping[str, Mapping[str, Any]]
"""Our own, as they were registered."""

RULES = {"anthropic": MARKERS, "automatic": AUTOMATIC, "none": NO_CACHE}
_DAY = 86_400
_DATE = "%A, %B %d, %Y"
_CAN_COST = ("decide_turn", "before_request", "hold_tool", "before_tool", "edit_tool_result", "before_finish")


class Replay(NamedTuple):
    """What all runs have in common."""

    recordings: Sequence[Recording]
    home: Path
    config: Mapping[str, Any]
    settings: Mapping[str, Any] = {}
    """In place of the profile's."""
    charged: tuple[Hidden, ...] = ("edits",)


class Run(NamedTuple):
    features: tuple[str, ...]
    rules: str
    model: str
    most_steps: float = math.inf
    seconds: float = math.inf
    """Once it has played for this long, it plays no more steps. They come in the same order in every run."""


class Played(NamedTuple):
    tallies: Sequence[Tally]
    """One for each recording."""
    failures: Mapping[str, int]
    """How often each feature failed."""
    steps: int


class Installed(NamedTuple):
    features: Sequence[str]
    acting: Sequence[str]
    """Those that can change a request by themselves."""


class Theatre:
    """Plays runs one after another in the scratch home that this process was started in."""

    def __init__(self, replay: Replay, home: Path) -> None:
        self._replay = replay
        self._home = home
        self._heads: dict[tuple[object, ...], _hermes.Head] = {}
        self._names: Sequence[str] = ()
        scratch.furnish(home, replay.home)
        self._config = scratch.configure(home, replay.config, replay.settings)

    def installed(self) -> Installed:
        with closing(ReplayDriver()) as driver:
            self._names = list(driver.profile.configuration.features)
            return Installed(self._names, sorted(driver.features_with(*_CAN_COST) | driver.features_with_tools()))

    def play(self, run: Run, progress: Callable[[int], None]) -> Played:
        off = set(self._names or self.installed().features) - set(run.features)
        self._config = scratch.configure(self._home, self._replay.config, self._replay.settings, off, run.model)
        with closing(ReplayDriver()) as driver:
            driver.start()
            driver.warm_up()
            driver.profiles.settle()
            tools = {name: driver.ctx.tools[name] for name in driver.visible_tools()}
            with scratch.restored(self._home), _hermes.declared(tools, driver.ctx.skills):
                stage = Stage(driver, ProviderCache(), RULES[run.rules], run.model, self._replay.charged)
                cast = self._cast(stage, tools)
                steps = _take_turns([player.play(start) for player, start in cast], run, progress)
                driver.profiles.settle()  # or a late write would reach the next run, or break the clearing up
        return Played([player.tally for player, _ in cast], driver.profiles.failures, steps)

    def _cast(self, stage: Stage, tools: Tools) -> list[tuple[Player, float]]:
        """A player for each recording, and when it starts."""
        recordings = self._replay.recordings
        cast = []
        for number, (recording, start) in enumerate(zip(recordings, _starts(recordings), strict=True)):
            head = _dated(self._head(stage, recording.platform, tools), start)
            cast.append((Player(stage, head, recording, f"replay{number}"), start))
        return cast

    def _head(self, stage: Stage, platform: str, tools: Tools) -> _hermes.Head:
        key = (stage.model, platform, *tools, *stage.driver.ctx.skills)
        if key not in self._heads:
            self._heads[key] = _hermes.head(self._config, platform, [tool["toolset"] for tool in tools.values()])
        return self._heads[key]


def _take_turns(conversations: Sequence[Iterator[float]], run: Run, progress: Callable[[int], None]) -> int:
    """Play their steps in recorded time, and return how many."""
    queue = sorted((next(steps), number) for number, steps in enumerate(conversations))
    played, ends = 0, time.monotonic() + run.seconds
    while queue:
        _, number = heapq.heappop(queue)
        if (due := next(conversations[number], None)) is not None:
            heapq.heappush(queue, (due, number))
        played += 1
        progress(1)
        if played >= run.most_steps or time.monotonic() > ends:
            break
    return played


def _starts(recordings: Sequence[Recording]) -> Iterator[float]:
    """A recording without times gets a day to itself, after the others, so that it starts with a cold cache."""
    ends = (recording.started_at + recording.steps[-1].answered_at for recording in recordings if recording.started_at)
    free = max(ends, default=time.time() - len(recordings) * 2 * _DAY)
    for recording in recordings:
        yield recording.started_at or free + _DAY
        if not recording.started_at:
            free += _DAY + recording.steps[-1].answered_at


def _dated(head: _hermes.Head, start: float) -> _hermes.Head:
    """Hermes writes the day into the system prompt, so conversations of different days do not share all of it."""
    today, then = datetime.now().strftime(_DATE), datetime.fromtimestamp(start).strftime(_DATE)
    return head._replace(system=[part.replace(today, then) for part in head.system])
