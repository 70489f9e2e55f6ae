"""The profiles that one process serves, each with its settings as they are now."""

from __future__ import annotations

import copy
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakSet

from .. import hermes
from ..contract.background import after_fork
from ..contract.settings import SETTINGS_PATH
from ..storage import dig
from ..storage.journal import forbid_wal
from .features import Configuration
from .kit import ProfileKit
from .profile import Profile


class Profiles:
    """`ctx` is Hermes's plugin context, absent in the console script."""

    of_plugin: ClassVar[Profiles | None] = None
    """Those that serve Hermes's turns in this process, once it has loaded the plugin. A command has its own."""

    def __init__(self, ctx: Any = None, extra_features: Mapping[str, object] | None = None) -> None:
        self.ctx = ctx
        self.extra_features = extra_features or {}
        """Modules by name, for features under test that are not installed."""
        self._profiles: dict[Path, Profile] = {}
        self._lock = threading.RLock()
        _all.add(self)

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
        if str(dig(config, ("database", "journal_mode"))).strip().lower() == "delete":
            forbid_wal(profile.folder)
        return profile

    def of_turns(self) -> Profile | None:
        return Profiles.of_plugin.serving() if Profiles.of_plugin else None

    def new_kit(self, profile: Profile, feature: str) -> ProfileKit[Any]:
        return ProfileKit(profile, feature)

    def close(self) -> None:
        for profile in self._profiles.values():
            profile.writer.close()
            profile.way_out.close()

    def start_afresh(self) -> None:
        self._lock = threading.RLock()
        for profile in self._profiles.values():
            profile.start_afresh()

    def _configure(self, raw: object) -> Configuration:
        return Configuration(copy.deepcopy(raw), self.extra_features)


_all: WeakSet[Profiles] = WeakSet()


@after_fork
def _start_afresh() -> None:
    for profiles in list(_all):
        profiles.start_afresh()
