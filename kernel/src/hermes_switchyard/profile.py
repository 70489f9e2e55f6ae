"""One Hermes profile's Switchyard: its settings, features, conversations, receipts and way out."""

from __future__ import annotations

import copy
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, ClassVar

from .calls import Calls
from .conversations import Conversations
from .deadline import in_background
from .decisions import Decision
from .events import Turn
from .features import Configuration
from .host import hermes
from .jev.questions import Reply
from .kit import Kit
from .receipts.receipt import Receipt
from .receipts.writer import Writer
from .settings import PLUGIN_ID, SETTINGS_PATH, dig
from .way_out import WayOut

_NO_BILL = Reply({})


class Profiles:
    """One process can serve several profiles. `ctx` is Hermes's plugin context, absent in the console script."""

    of_plugin: ClassVar[Profiles | None] = None
    """Those that serve Hermes's turns in this process, once it has loaded the plugin. A command has its own."""

    def __init__(self, ctx: Any = None, extra_features: Mapping[str, object] | None = None) -> None:
        self.ctx = ctx
        self.extra_features = extra_features or {}
        """Modules by name, for features under test that are not installed."""
        self._profiles: dict[Path, Profile] = {}
        self._lock = threading.RLock()

    def serving(self) -> Profile:
        """The profile that this thread is working for, with its settings as they are now."""
        home, config = hermes.home(), hermes.config()
        raw = dig(config, SETTINGS_PATH)
        with self._lock:
            profile = self._profiles.get(home)
            if profile is None:
                profile = self._profiles[home] = Profile(self, home, self._configure(raw))
            elif raw != profile.configuration.raw:
                profile.configuration = self._configure(raw)
            profile.host_config = config
        return profile

    def close(self) -> None:
        for profile in self._profiles.values():
            profile.writer.close()
            profile.way_out.close()

    def _configure(self, raw: object) -> Configuration:
        return Configuration(copy.deepcopy(raw), self.extra_features)


class Profile:
    def __init__(self, profiles: Profiles, home: Path, configuration: Configuration) -> None:
        self.profiles = profiles
        self.home = home
        self.folder = home / "plugin-data" / PLUGIN_ID
        self.configuration = configuration
        self.host_config: Mapping[str, Any] = {}
        self.conversations = Conversations()
        self.writer = Writer(self.folder)
        self.way_out = WayOut(self)
        self.calls = Calls(self)
        self._kits: dict[str, Kit[Any]] = {}
        self._warmed: Configuration | None = None
        self.warming: list[Future[Any]] = []

    @property
    def config_is_unreadable(self) -> bool:
        """Hermes gives a profile its defaults when `config.yaml` does not parse, which would hide privacy settings."""
        if self.configuration.raw is not None or dig(self.host_config, ("plugins", "enabled")):
            return False
        from .host.config_file import is_readable

        return not is_readable(self.home)

    def kit(self, feature: str) -> Kit[Any]:
        return self._kits.get(feature) or self._kits.setdefault(feature, Kit(self, feature))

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
