"""The features' opt-ins: whether each is acting, and turning one on or off."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..contract.contributions import OptIn
from ..contract.settings import SETTINGS_PATH
from ..footprint.enabling import is_enabled
from ..runtime import loans
from ..runtime.features import Installed
from ..runtime.profile import Profile
from ..storage import dig

NEEDS_JEV = "it needs Jev"
NOT_ENABLED = "the plugin is not enabled"


def offered(profile: Profile) -> Iterator[tuple[Installed, OptIn]]:
    for feature in profile.configuration.features.values():
        if feature.active:
            yield from ((feature, opt_in) for opt_in in feature.manifest.opt_ins)


def title(opt_in: OptIn) -> str:
    return opt_in.title or opt_in.setting.replace("_", " ")


def is_on(feature: Installed, opt_in: OptIn) -> bool:
    return bool(getattr(feature.settings, opt_in.setting, False))


def changes(profile: Profile, opt_in: OptIn, *, on: bool) -> dict[tuple[str, ...], object]:
    """What to save. Hermes's own settings are given back by `loans.settle`."""
    return {**(loans.borrow(profile, opt_in) if on else {}), (*SETTINGS_PATH, opt_in.setting): on}


def describe(profile: Profile, feature: Installed, opt_in: OptIn) -> dict[str, Any]:
    on = is_on(feature, opt_in)
    obstacle = _obstacle(profile, feature, opt_in) if on else None
    return {
        "title": title(opt_in),
        "on": on,
        "acting": on and not obstacle,
        "idle_because": obstacle,
        "summary": opt_in.summary,
    }


def _obstacle(profile: Profile, feature: Installed, opt_in: OptIn) -> str | None:
    if not is_enabled(profile.host_config):
        return NOT_ENABLED
    if not feature.active:
        return f"{feature.name} has failed"
    if feature.mode == "shadow":
        return f"{feature.name} is in shadow"
    if opt_in.needs_jev and not profile.way_out.hosting():
        return NEEDS_JEV
    for name in opt_in.needs:
        if not getattr(feature.settings, name):
            return f"{name} is not set"
    for path, value in opt_in.hermes_config.items():
        if dig(profile.host_config, path.split(".")) != value:
            return f"Hermes's {path} is not {value}"
    return None
