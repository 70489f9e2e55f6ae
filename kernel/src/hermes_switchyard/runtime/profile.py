"""One Hermes profile's Switchyard: its settings, features, conversations, receipts and way out."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol

from ..contract.background import in_background
from ..contract.decisions import Decision
from ..contract.events import Turn
from ..contract.kit import Kit
from ..contract.questions import Reply
from ..contract.receipt import Receipt
from ..contract.settings import KernelSettings
from ..egress.way_out import WayOut
from ..footprint import data_folder
from ..receipts.writer import Writer
from ..storage import dig
from .containment import Calls
from .conversations import Conversations
from .features import Configuration
from .lasting import LastingStore
from .ledger import Ledger
from .prices import PriceList
from .routes import Routes

_NO_BILL = Reply({})


class OwnKit(Kit[Any], Protocol):
    def forget_shared(self) -> None: ...


class Process(Protocol):
    """What a profile needs of the process that serves it."""

    ctx: Any
    extra_features: Mapping[str, object]

    def serving(self) -> Profile: ...

    def of_turns(self) -> Profile | None:
        """The serving profile of the plugin that Hermes has loaded in this process, if it has."""

    def new_kit(self, profile: Profile, feature: str) -> OwnKit: ...


class Profile:
    def __init__(self, profiles: Process, home: Path, configuration: Configuration) -> None:
        self.profiles = profiles
        self.home = home
        self.folder = data_folder(home)
        self.configuration = configuration
        self.host_config: Mapping[str, Any] = {}
        self.conversations = Conversations()
        self._kits: dict[str, OwnKit] = {}
        self._start()

    def _start(self) -> None:
        self.writer = Writer(self.folder)
        self.way_out = WayOut(self._egress_settings, self.record)
        self.calls = Calls(self)
        self.prices = PriceList(self.folder, lambda: self.configuration.settings.model_prices)
        self.routes = Routes(self.folder, self.prices)
        self.lasting = LastingStore(self.folder)
        self.ledger: Ledger | None = Ledger(self.folder)
        self._warmed: Configuration | None = None
        self.warming: list[Future[Any]] = []

    def start_afresh(self) -> None:
        """In a forked child: the parent keeps its queued receipts, its connections and its work under way."""
        self._start()
        self.conversations.unlock()
        for kit in self._kits.values():  # Hermes may hold one, through a feature's `extend_hermes`
            kit.forget_shared()

    def _egress_settings(self) -> KernelSettings | None:
        invalid = any(problem.fatal for problem in self.configuration.problems)
        return None if invalid or self._config_is_unreadable() else self.configuration.settings

    def _config_is_unreadable(self) -> bool:
        """Hermes gives a profile its defaults when `config.yaml` does not parse, which would hide privacy settings."""
        if self.configuration.raw is not None or dig(self.host_config, ("plugins", "enabled")):
            return False
        from ..hermes.config_file import is_readable

        return not is_readable(self.home)

    def kit(self, feature: str) -> Kit[Any]:
        return self._kits.get(feature) or self._kits.setdefault(feature, self.profiles.new_kit(self, feature))

    def warm_up(self) -> None:
        """Start loading what turns will need, once for each reading of the settings."""
        if self._warmed is not self.configuration:
            self._warmed = self.configuration
            self.warming = [in_background(self.way_out.warm_up), *self.calls.start("warm_up")]

    def record(
        self, feature: str, event: str, decision: Decision[Any], turn: Turn | None, latency_ms: float = 0.0
    ) -> Receipt:
        installed = self.configuration.features.get(feature)
        bill = decision.reply or _NO_BILL
        receipt = Receipt(
            session_id=turn.conversation.id if turn else "",
            turn_id=turn.id if turn else "",
            platform=turn.platform if turn else "",
            feature=feature,
            event=event,
            outcome=decision.outcome,
            reason=decision.reason,
            tier="jev" if decision.reply else "device",
            shadow=installed is not None and installed.mode == "shadow",
            latency_ms=round(latency_ms, 3),
            model=bill.model,
            request_id=bill.request_id,
            input_tokens=bill.input_tokens,
            output_tokens=bill.output_tokens,
            cost=bill.cost,
            detail=decision.detail,
            amounts=decision.amounts,
        )
        self.writer.write(receipt)
        return receipt
