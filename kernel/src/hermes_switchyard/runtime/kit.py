"""The `Kit` that features are given. `contract/kit.py` says what each method promises."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from .. import hermes
from ..contract.deadline import Deadline
from ..contract.decisions import Decision
from ..contract.endpoint import Endpoint, Hosting
from ..contract.events import Conversation, Turn
from ..contract.kit import Kit
from ..contract.questions import Excerpt, Question, Reply
from ..contract.settings import SETTINGS_PATH
from ..egress.consent import sendable_request
from ..prompt import Lasting, Prices
from ..receipts.writer import flush_all
from .lasting import Kept
from .profile import Profile

if TYPE_CHECKING:
    from ..contract.receipt import Receipt
    from ..contract.totals import Summary

S = TypeVar("S")
T = TypeVar("T")


class ProfileKit(Kit[S]):
    def __init__(self, profile: Profile, name: str) -> None:
        self.name = name
        self._profile = profile
        self.forget_shared()

    def forget_shared(self) -> None:
        self._shared: dict[object, object] = {}
        self._lock = threading.RLock()

    # The profile

    @property
    def settings(self) -> S:
        return cast("S", self._profile.configuration.features[self.name].settings)

    @property
    def active(self) -> bool:
        return self._profile.configuration.features[self.name].active

    @property
    def shadow(self) -> bool:
        return self._profile.configuration.features[self.name].mode == "shadow"

    @property
    def home(self) -> Path:
        return self._profile.home

    @property
    def data_dir(self) -> Path:
        folder = self._profile.folder / self.name
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    @property
    def host_config(self) -> Mapping[str, Any]:
        return self._profile.host_config

    def prices(self, model: str, provider: str = "") -> Prices | None:
        return self._profile.prices.of(model, provider)

    def chosen_prices(self, model: str) -> Prices | None:
        return self._profile.prices.chosen(model)

    def secret(self, name: str) -> str:
        return hermes.secret(name)

    def save_setting(self, name: str, value: object) -> None:
        from ..hermes.config_file import update

        update(self.home, {(*SETTINGS_PATH, name): value})

    def serving(self) -> Kit[S]:
        return self._profile.profiles.serving().kit(self.name)

    # State and work

    def shared(self, factory: Callable[[Kit[S]], T]) -> T:
        if factory not in self._shared:
            with self._lock:
                if factory not in self._shared:
                    self._shared[factory] = factory(self)
        return cast("T", self._shared[factory])

    def conversation(self, session_id: str) -> Conversation:
        return self._profile.conversations.get(session_id)

    def edits(self, conversation: Conversation) -> Sequence[Lasting]:
        return [edit for (feature, _), edit in conversation.state(Kept).edits.items() if feature == self.name]

    def background(self, function: Callable[[], T]) -> Future[T | None]:
        return self._profile.calls.background(self.name, "background", function)

    def await_warm_up(self, seconds: float) -> bool:
        if (profile := self._profile.profiles.of_turns()) is None:
            return False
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
        return self._profile.record(self.name, event, decision, turn, latency_ms).id

    def summary(self, since: float = 0.0, session_id: str | None = None) -> Summary:
        from ..receipts.queries import summarize

        flush_all()
        return summarize(self._profile.folder, since=since, session_id=session_id)

    def receipts(self, last: int, session_id: str | None = None) -> list[Receipt]:
        from ..receipts.queries import latest

        flush_all()
        return latest(self._profile.folder, last=last, session_id=session_id)

    def review_usage(self, since: float) -> list[Receipt]:
        from ..receipts.queries import review_usage

        return review_usage(self._profile.folder, since=since)

    def first_receipt_at(self, outcome: str) -> float | None:
        from ..receipts.queries import first_at

        return first_at(self._profile.folder, outcome=outcome)

    # The way out

    def hosting(self, turn: Turn | None = None, service: Endpoint | None = None) -> Hosting:
        return self._profile.way_out.hosting(turn, service)

    def ask(
        self,
        state: object,
        questions: Mapping[str, Question],
        *,
        deadline: float,
        turn: Turn | None = None,
        mask_doubts: bool = False,
    ) -> Reply:
        return self._profile.way_out.ask(
            state, questions, Deadline(deadline), turn, [self.name], mask_doubts=mask_doubts
        )

    def post(
        self, service: Endpoint, body: Mapping[str, Any], *, deadline: float, turn: Turn | None = None
    ) -> dict[str, Any]:
        clock = turn.hosted_deadline(deadline) if turn else Deadline(deadline)
        return self._profile.way_out.post(service, body, clock, turn, self.name)

    def request_excerpt(self, turn: Turn, limit: int) -> Excerpt:
        return sendable_request(turn, limit)

    def redact(self, text: str, *, leaving: bool = False) -> str:
        way_out = self._profile.way_out
        return way_out.redactor(aliases=way_out.aliases() if leaving else None).text(text)

    # Other features, and Hermes

    def service(self, protocol: Callable[..., T]) -> T | None:
        calls = self._profile.calls
        offers = (offer for feature, offer in calls.gather("services") if calls.is_live(feature))
        return next((offer[protocol] for offer in offers if protocol in offer), None)

    def feature_named(self, alias: str) -> str:
        features = self._profile.configuration.features.values()
        return next((feature.name for feature in features if feature.manifest.alias == alias), alias)

    def announce(self, event: object) -> None:
        if not self.shadow:
            self._profile.calls.gather("on_event", event=event)

    def dispatch(self, tool: str, args: Mapping[str, Any], **context: object) -> Any:
        return hermes.dispatch(self._profile.profiles.ctx, tool, dict(args), **context)
