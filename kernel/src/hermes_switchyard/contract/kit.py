"""What a feature may call: its handle on the kernel, for one profile."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol, TypeVar

from ..prompt import Lasting, Prices
from .decisions import Decision
from .endpoint import Endpoint, Hosting
from .events import Conversation, Turn
from .questions import Excerpt, Question, Reply
from .receipt import Receipt
from .totals import Summary

S_co = TypeVar("S_co", covariant=True)
T = TypeVar("T")


class Kit(Protocol[S_co]):
    name: str

    # The profile

    @property
    def settings(self) -> S_co:
        """The feature's settings, as of the latest Hermes callback."""

    @property
    def active(self) -> bool:
        """Always true inside a hook. Code that Hermes calls directly must check."""

    @property
    def shadow(self) -> bool: ...

    @property
    def home(self) -> Path: ...

    @property
    def data_dir(self) -> Path:
        """The feature's own owner-only folder, made on first use."""

    @property
    def host_config(self) -> Mapping[str, Any]:
        """Hermes's whole configuration. Do not mutate it."""

    def prices(self, model: str, provider: str = "") -> Prices | None:
        """A model's prices, if they are known offline. It can take half a second, so keep it off a turn's path."""

    def chosen_prices(self, model: str) -> Prices | None:
        """Only what the user has set in `model_prices`."""

    def secret(self, name: str) -> str:
        """One of the profile's keys; empty if it is not set."""

    def save_setting(self, name: str, value: object) -> None: ...

    def serving(self) -> Kit[S_co]:
        """This feature's kit for the profile that the current thread serves."""

    # State and work

    def shared(self, factory: Callable[[Kit[S_co]], T]) -> T:
        """The profile's one `factory(kit)`. It outlives changes of settings."""

    def conversation(self, session_id: str) -> Conversation: ...

    def edits(self, conversation: Conversation) -> Sequence[Lasting]:
        """This feature's lasting edits, oldest first. The kernel applies them to every request while it is on."""

    def background(self, function: Callable[[], T]) -> Future[T | None]:
        """Run off the turn's path, for this profile. An exception becomes a receipt, and the result `None`."""

    def await_warm_up(self, seconds: float) -> bool:
        """For a command that embeds Hermes: let models load before its first turn. False if the plugin is not on."""

    def record(
        self,
        decision: Decision[Any],
        turn: Turn | None = None,
        *,
        event: str = "background",
        latency_ms: float = 0.0,
    ) -> str:
        """Write a receipt for a decision that no hook returns. Gives its id."""

    def summary(self, since: float = 0.0, session_id: str | None = None) -> Summary:
        """Counts and sums over the profile's receipts, this process's latest included."""

    def receipts(self, last: int, session_id: str | None = None) -> list[Receipt]:
        """The profile's last receipts, oldest first. Like `summary`, it may raise `ReceiptsError`."""

    def review_usage(self, since: float) -> list[Receipt]:
        """The `usage` receipts of background reviews, each under the id of the conversation that was reviewed."""

    def first_receipt_at(self, outcome: str) -> float | None:
        """The time of the oldest receipt that is still kept with this outcome."""

    # The way out

    def hosting(self, turn: Turn | None = None, service: Endpoint | None = None) -> Hosting:
        """Whether Jev, or `service`, may be asked: in general, or about this turn."""

    def ask(
        self,
        state: object,
        questions: Mapping[str, Question],
        *,
        deadline: float,
        turn: Turn | None = None,
        mask_doubts: bool = False,
    ) -> Reply:
        """One Jev request, answered within `deadline` seconds, or `JevError`. `decide_turn` uses an `Inquiry`.

        A credential without clear bounds in `state` is refused as `unbounded_credential`. With `mask_doubts`, the
        stretch that may hold it is masked instead.
        """

    def post(
        self, service: Endpoint, body: Mapping[str, Any], *, deadline: float, turn: Turn | None = None
    ) -> dict[str, Any]:
        """JSON to another service that the user chose, under the same consent and redaction, or `JevError`.

        While a turn is being decided, the wait counts against that turn's deadline.
        """

    def request_excerpt(self, turn: Turn, limit: int) -> Excerpt:
        """The user's request, as the host's policy allows it to be sent. Its pastes leave only as descriptions."""

    def redact(self, text: str, *, leaving: bool = False) -> str:
        """The text as it may be stored or shown. With `leaving`, as `ask` would send it, aliases included."""

    # Other features, and Hermes

    def service(self, protocol: Callable[..., T]) -> T | None:
        """What another feature offers for a protocol. A feature in shadow offers nothing."""

    def feature_named(self, alias: str) -> str:
        """The running feature that has this `alias` in its manifest, or else `alias` itself."""

    def announce(self, event: object) -> None:
        """Pass an event to every feature's `on_event`, unless this feature is in shadow."""

    def dispatch(self, tool: str, args: Mapping[str, Any], **context: object) -> Any:
        """Call one of Hermes's tools. This skips Hermes's approval hooks."""
