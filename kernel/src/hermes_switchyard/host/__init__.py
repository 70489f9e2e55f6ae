"""Hermes's side of the kernel. This module is the plugin's entry point."""

from __future__ import annotations

from typing import Any


def register(ctx: Any) -> None:
    from ..profile import Profiles
    from .registration import Registration

    Profiles.of_plugin = Profiles(ctx)
    Registration(Profiles.of_plugin).start()
