"""The runtime for a replay: the same decisions, without what only a live turn needs and is slow.

Settings are read once, features are called on the caller's thread with no time limit, and nothing is kept on disk for
other processes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from ..contract.receipt import Receipt
from ..prompt import Route
from ..prompt.route_facts import RouteFacts
from ..receipts.writer import Writer
from .containment import Call, Calls, attempt
from .lasting import Kept, LastingStore
from .prices import PriceList
from .profile import Profile
from .profiles import Profiles
from .routes import Routes


class Rehearsal(Profiles):
    _only: Profile | None = None

    def serving(self) -> Profile:
        if self._only is None:
            self._only = profile = super().serving()
            profile.calls = self._calls = _DirectCalls(profile)
            profile.lasting = _Unstored(profile.folder)
            profile.routes = _UnstoredRoutes(profile.folder, _SteadyPrices(profile.folder, dict))
            profile.writer = self._writer = _FailureCounter(profile.folder)
            profile.ledger = None  # a replay has a plain run to compare with
        return self._only

    @property
    def failures(self) -> dict[str, int]:
        """How many of each feature's calls have failed."""
        self.serving()
        return dict(self._writer.failures)

    def settle(self) -> None:
        """Wait for what features are doing in the background, and for whatever that starts."""
        self.serving()
        while self._calls.started:
            wait([self._calls.started.pop()])


class _DirectCalls(Calls):
    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        self.started: list[Future[Any]] = []

    def background(self, feature: str, event: str, function: Callable[[], object]) -> Future[Any]:
        job = super().background(feature, event, function)
        self.started.append(job)
        return job

    def side_by_side(self, hook: str, functions: Sequence[tuple[str, Callable[[], object]]]) -> list[Call]:
        return [attempt(feature, hook, function, Exception) for feature, function in functions]


class _Unstored(LastingStore):
    def refresh(self, kept: Kept, *, session_id: str = "", opening: str = "") -> bool:
        return False

    def save(self, kept: Kept, session_id: str) -> None:
        pass


class _UnstoredRoutes(Routes):
    def learn(self, route: Route, change: Callable[[RouteFacts], RouteFacts]) -> None:
        learned = change(self.about(route))
        self._facts = (self._facts or {}) | {route.key: learned}


class _SteadyPrices(PriceList):
    def _start(self, look_up: Callable[[], object]) -> None:
        """A price that arrived in the middle of a replay would make two runs differ."""


class _FailureCounter(Writer):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.failures: Counter[str] = Counter()

    def write(self, receipt: Receipt) -> None:
        if receipt.outcome == "failed":
            self.failures[receipt.feature] += 1
