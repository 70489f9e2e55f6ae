"""Calling features' hooks so that one which raises or overruns costs a receipt and nothing else."""

from __future__ import annotations

import logging
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..contract.background import ProcessEnding, in_background
from ..contract.deadline import Deadline
from ..contract.decisions import Decision
from ..contract.events import Turn
from ..contract.kit import Kit
from ..contract.questions import JevError
from ..contract.receipt import Receipt
from .features import Configuration
from .time_limit import spending

if TYPE_CHECKING:
    from pluggy import HookImpl

log = logging.getLogger(__name__)

_MAX_HUNG_CALLS = 3  # threads that one feature may leave stuck in one hook


class Call(NamedTuple):
    """What a feature returned. After a fault, `value` is the decision that reports it."""

    feature: str
    value: Any
    latency_ms: float = 0.0
    failed: bool = False


class Owner(Protocol):
    """The profile whose features are called."""

    configuration: Configuration

    def kit(self, feature: str) -> Kit[Any]: ...

    def record(
        self, feature: str, event: str, decision: Decision[Any], turn: Turn | None, latency_ms: float = 0.0
    ) -> Receipt: ...


class Calls:
    def __init__(self, profile: Owner) -> None:
        self._profile = profile
        self._hung: defaultdict[tuple[str, str], set[Future[Any]]] = defaultdict(set)

    def decide(self, hook: str, effects: tuple[type, ...], turn: Turn, /, **arguments: object) -> list[Call]:
        """Call each feature in turn, with receipts. Returns the decisions that are to be applied, and the faults."""
        calls = (self.contain(feature, hook, function) for feature, function in self.bound(hook, **arguments))
        settled = (self.settle(call, hook, effects, turn) for call in calls)
        return [call for call in settled if call]

    def settle(self, call: Call, hook: str, effects: tuple[type, ...], turn: Turn) -> Call | None:
        """Record a call. Returns it if it failed, or has an effect and is not in shadow."""
        if call.value is None:
            return None
        call = checked(call, effects)
        self.conclude(call, hook, turn)
        return call if call.failed or (call.value.effect is not None and self.is_live(call.feature)) else None

    def conclude(self, call: Call, event: str, turn: Turn) -> Receipt:
        """Write a decision's receipt and, unless in shadow, keep its line and confirm it to the feature."""
        decision: Decision[Any] = call.value
        receipt = self._profile.record(call.feature, event, decision, turn, call.latency_ms)
        if self.is_live(call.feature):
            if decision.line:
                turn.lines[call.feature] = decision.line
            if decision.on_applied:
                self._run(call.feature, event, decision.on_applied)
        return receipt

    def gather(self, hook: str, **arguments: object) -> list[tuple[str, Any]]:
        """What each feature returns, on this thread and with no time limit: for hooks off a turn's path."""
        results = ((feature, self._run(feature, hook, function)) for feature, function in self.bound(hook, **arguments))
        return [(feature, value) for feature, value in results if value is not None]

    def start(self, hook: str, **arguments: object) -> list[Future[Any]]:
        """Call a hook in the background."""
        return [self.background(feature, hook, function) for feature, function in self.bound(hook, **arguments)]

    def background(self, feature: str, event: str, function: Callable[[], object]) -> Future[Any]:
        return in_background(partial(self._run, feature, event, function))

    def bound(self, hook: str, **arguments: object) -> list[tuple[str, Callable[[], Any]]]:
        """Each active feature's `hook`, ready to call and not contained."""
        implementations = self._profile.configuration.implementations(hook)
        return [(impl.plugin_name, self.bind(impl, **arguments)) for impl in implementations]

    def bind(self, implementation: HookImpl, **arguments: object) -> Callable[[], Any]:
        arguments["kit"] = self._profile.kit(implementation.plugin_name)
        return partial(implementation.function, *(arguments[name] for name in implementation.argnames))

    def contain(self, feature: str, hook: str, function: Callable[[], object]) -> Call:
        return self.side_by_side(hook, [(feature, function)])[0]

    def side_by_side(self, hook: str, functions: Sequence[tuple[str, Callable[[], object]]]) -> list[Call]:
        """Call these features at once, within what is left of the hook's time limit."""
        configuration, spent, clock = self._profile.configuration, spending(), Deadline(0)
        callers = [implementation.plugin_name for implementation in configuration.implementations(hook)]
        started = []
        for feature, function in functions:
            deadline = Deadline(spent.allowance(feature, callers, configuration.settings.feature_timeout_seconds))
            may_run = deadline.seconds and len(self._hung[feature, hook]) < _MAX_HUNG_CALLS
            started.append(
                (feature, in_background(partial(attempt, feature, hook, function)) if may_run else None, deadline)
            )
        calls = [self._awaited(feature, hook, future, deadline) for feature, future, deadline in started]
        spent.seconds += clock.elapsed_ms / 1000
        return calls

    def _awaited(self, feature: str, hook: str, future: Future[Call] | None, deadline: Deadline) -> Call:
        if future:
            try:
                return future.result(deadline.remaining)
            except TimeoutError:
                self._hung[feature, hook].add(future)
                future.add_done_callback(self._hung[feature, hook].discard)
        spending().overran.add(feature)
        return Call(feature, Decision("failed", "feature_overran"), deadline.elapsed_ms, failed=True)

    def is_live(self, feature: str) -> bool:
        return self._profile.configuration.features[feature].mode == "on"

    def _run(self, feature: str, event: str, function: Callable[[], object]) -> Any:
        try:
            result = function()
            return list(result) if isinstance(result, Iterator) else result
        except ProcessEnding:
            return None
        except (Exception, SystemExit) as error:
            self._profile.record(feature, event, failure(feature, event, error), None)
            return None


def attempt(
    feature: str, hook: str, function: Callable[[], object], faults: type[BaseException] = BaseException
) -> Call:
    """On a worker thread, even `SystemExit` is only the feature's fault."""
    clock = Deadline(0)
    try:
        return Call(feature, function(), clock.elapsed_ms)
    except faults as error:
        return Call(feature, failure(feature, hook, error), clock.elapsed_ms, failed=True)


def checked(call: Call, effects: tuple[type, ...]) -> Call:
    """The call, or a fault if it returned something that its hook cannot use."""
    if isinstance(call.value, Decision) and isinstance(call.value.effect, (*effects, type(None))):
        return call
    return call._replace(value=Decision("failed", "feature_returned_nonsense"), failed=True)


def failure(feature: str, event: str, error: BaseException) -> Decision[None]:
    """An exception as a decision. Its message is left out everywhere, since it can quote the user."""
    if isinstance(error, JevError):
        return Decision("failed", error.reason)
    trace = "".join(traceback.format_tb(error.__traceback__))
    log.warning("Switchyard feature %s raised %s in %s\n%s", feature, type(error).__name__, event, trace)
    return Decision("failed", "feature_raised", detail={"error": type(error).__name__})
