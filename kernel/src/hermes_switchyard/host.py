"""The plugin's entry point: Hermes calls `register` as it starts."""

from __future__ import annotations

from typing import Any

from .cli import in_hermes
from .hooks.registration import Registration
from .runtime.profiles import Profiles


def register(ctx: Any) -> None:
    Profiles.of_plugin = Profiles(ctx)
    bind(Profiles.of_plugin)


def bind(profiles: Profiles) -> None:
    registration = Registration(profiles)
    in_hermes.register(profiles, registration.serving)
    registration.start()
