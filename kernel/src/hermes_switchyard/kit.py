"""A feature's handle on the kernel, for one profile."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from .consent import Hosting, sendable_request
from .deadline import Deadline
from .decisions import Decision
from .events import Conversation, Turn
from .host import hermes
from .jev.providers import Endpoint
from .jev.questions import Excerpt, Question, Reply
from .receipts.writer import flush_all
from .settings import SETTINGS_PATH

if TYPE_CHECKING:
    from .profile import Profile
    from .receipts.receipt import Receipt
    from .receipts.totals import Summary

S = TypeVar("S")
T = TypeVar("T")


class Kit(Generic[S]):
    def __init__(self, profile: Profile, name: str) -> None:
        self.name = name
        self._profile = profile
        self._shared: dict[object, object] = {}
        self._lock = threading.RLock()

    # The profile

    @property
    def settings(self) -> S:
        """The feature's settings, as of the latest Hermes callback."""
        return cast("S", self._profile.configuration.features[self.name].settings)

    @property
    def active(self) -> bool:
        """Always true inside a hook. Code that Hermes calls directly must check."""
        return self._profile.configuration.features[self.name].active

    @property
    def shadow(self) -> bool:
        return self._profile.configuration.features[self.name].mode == "shadow"

    @property
    def home(self) -> Path:
        return self._profile.home

    @property
    def data_dir(self) -> Path:
        """The feature's own owner-only folder, made on first use."""
        folder = self._profile.folder / self.name
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    @property
    def host_config(self) -> Mapping[str, Any]:
        """Hermes's whole configuration. Do not mutate it."""
        return self._profile.host_config

    def secret(self, name: str) -> str:
        """One of the profile's keys; empty if it is not set."""
        return hermes.secret(name)

    def save_setting(self, name: str, value: object) -> None:
        from .host.config_file import update

        update(self.home, {(*SETTINGS_PATH, name): value})

    def serving(self) -> Kit[S]:
        """This feature's kit for the profile that the current thread serves."""
        return self._profile.profiles.serving().kit(self.name)

    # State and work

    def shared(self, factory: Callable[[Kit[S]], T]) -> T:
        """The profile's one `factory(kit)`. It outlives changes of settings."""
        if factory not in self._shared:
            with self._lock:
                if factory not in self._shared:
                    self._shared[factory] = factory(self)
        return cast("T", self._shared[factory])

    def conversation(self, session_id: str) -> Conversation:
        return self._profile.conversations.get(session_id)

    def background(self, function: Callable[[], T]) -> Future[T | None]:
        """Run off the turn's path, for this profile. An exception becomes a receipt, and the result `None`."""
        return self._profile.calls.background(self.name, "background", function)

    def await_warm_up(self, seconds: float) -> bool:
        """For a command that embeds Hermes: let models load before its first turn. False if the plugin is not on."""
        if (profiles := self._profile.profiles.of_plugin) is None:
            return False
        profile = profiles.serving()
        profile.warm_up()
        wait(profile.warming, seconds)
        return True

    def record(
        self,
        decision: Decision[Any],
        turn: Turn | None = None,
        *,
        event: str = "background",
        latency_ms: float = 0.0,
    ) -> str:
        """Write a receipt for a decision that no hook returns. Gives its id."""
        return self._profile.record(self.name, event, decision, turn, latency_ms).id

    def summary(self, since: float = 0.0, session_id: str | None = None) -> Summary:
        """Counts and sums over the profile's receipts, this process's latest included."""
        from .receipts.queries import summarize

        flush_all()
        return summarize(self._profile.folder, since=since, session_id=session_id)

    def receipts(self, last: int, session_id: str | None = None) -> list[Receipt]:
        """The profile's last receipts, oldest first. Like `summary`, it may raise `ReceiptsError`."""
        from .receipts.queries import latest

        flush_all()
        return latest(self._profile.folder, last=last, session_id=session_id)

    # The way out

    def hosting(self, turn: Turn | None = None, service: Endpoint | None = None) -> Hosting:
        """Whether Jev, or `service`, may be asked: in general, or about this turn."""
        return self._profile.way_out.hosting(turn, service)

    def ask(
        self, state: object, questions: Mapping[str, Question], *, deadline: float, turn: Turn | None = None
    ) -> Reply:
        """One Jev request, answered within `deadline` seconds, or `JevError`. `decide_turn` uses an `Inquiry`."""
        return self._profile.way_out.ask(state, questions, Deadline(deadline), turn, [self.name])

    def post(
        self, service: Endpoint, body: Mapping[str, Any], *, deadline: float, turn: Turn | None = None
    ) -> dict[str, Any]:
        """JSON to another service that the user chose, under the same consent and redaction, or `JevError`.

        While a turn is being decided, the wait counts against that turn's deadline.
        """
        clock = turn.hosted_deadline(deadline) if turn else Deadline(deadline)
        return self._profile.way_out.post(service, body, clock, turn, self.name)

    def request_excerpt(self, turn: Turn, limit: int) -> Excerpt:
        """The user's request, as the host's policy allows it to be sent."""
        return Excerpt(sendable_request(turn), limit)

    def redact(self, text: str) -> str:
        return self._profile.way_out.redactor().text(text)

    # Other features, and Hermes

    def service(self, protocol: Callable[..., T]) -> T | None:
        """What another feature offers for a protocol. A feature in shadow offers nothing."""
        calls = self._profile.calls
        offers = (offer for feature, offer in calls.gather("services") if calls.is_live(feature))
        return next((offer[protocol] for offer in offers if protocol in offer), None)

    def announce(self, event: object) -> None:
        """Pass an event to every feature's `on_event`, unless this feature is in shadow."""
        if not self.shadow:
            self._profile.calls.gather("on_event", event=event)

    def dispatch(self, tool: str, args: Mapping[str, Any], **context: object) -> Any:
        """Call one of Hermes's tools. This skips Hermes's approval hooks."""
        return hermes.dispatch(self._profile.profiles.ctx, tool, dict(args), **context)
