"""`switchyard features`: list features, or switch one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from ..console.output import Table, print_json, say, show, warn
from ..contract.contributions import UsageError
from ..contract.settings import SETTINGS_PATH
from ..footprint.enabling import is_enabled
from ..hermes import config_file
from ..runtime import loans, tools
from ..runtime.features import MODES, Installed
from ..runtime.profile import Profile
from . import opt_ins

_ACTING_HOOKS = ("decide_turn", "before_request", "hold_tool", "before_tool", "edit_tool_result", "before_finish")


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME")
    parser.add_argument("mode", nargs="?", choices=MODES, help="shadow decides and records, but changes nothing")
    parser.add_argument("--json", action="store_true")


def run(profile: Profile, args: Namespace) -> int:
    names = [installed_name(profile, args.name)] if args.name else list(profile.configuration.features)
    if args.mode:
        switch(profile, {names[0]: args.mode})
    features = {name: describe(profile, name) for name in names}
    if args.json:
        print_json(features)
    elif args.mode:
        say(confirmation(names[0], args.mode))
    else:
        show(tables(features) if features else ["No features are installed."])
    return 0


def confirmation(name: str, mode: str) -> str:
    return f"{name} is {'in shadow' if mode == 'shadow' else mode} from the next turn."


def installed_name(profile: Profile, typed: str) -> str:
    features = profile.configuration.features
    for name in (typed, typed.lower().replace("-", "_")):
        if name in features:
            return name
    raise UsageError(f"no installed feature is called {typed!r}. Installed: {', '.join(features) or 'none'}")


def switch(profile: Profile, modes: Mapping[str, str]) -> None:
    stored = {"on": True, "off": False}  # as `hermes config set` stores them
    save(profile, {(*SETTINGS_PATH, "features", name): stored.get(mode, mode) for name, mode in modes.items()})


def save(profile: Profile, changes: Mapping[tuple[str, ...], object]) -> None:
    """Write to `config.yaml`, have `profile` read it again, and give back what that leaves unneeded."""
    if changes:
        config_file.update(profile.home, changes)
        profile.profiles.serving()
        settle(profile)


def settle(profile: Profile) -> None:
    for change in loans.settle(profile):
        warn(change)


def describe(profile: Profile, name: str) -> dict[str, Any]:
    feature = profile.configuration.features[name]
    live = feature.active and feature.mode == "on"
    idle_because = _why_idle(profile, feature) if live else None
    return {
        "state": feature.mode,
        "active": feature.active,
        "acting": live and not idle_because,
        "idle_because": idle_because,
        "reason": feature.fault.reason if feature.fault else None,
        "summary": feature.manifest.summary,
        "opt_ins": {o.setting: opt_ins.describe(profile, feature, o) for o in feature.manifest.opt_ins},
    }


def _why_idle(profile: Profile, feature: Installed) -> str | None:
    """A feature is idle when it has hooks or tools to act with, and its settings leave it none of them."""
    configuration, manifest = profile.configuration, feature.manifest
    if not is_enabled(profile.host_config):
        return opt_ins.NOT_ENABLED
    if manifest.needs_jev and not profile.way_out.hosting():
        return opt_ins.NEEDS_JEV
    own_tools = [name for name, (owner, _) in tools.offered(profile).items() if owner == feature.name]
    hooks = [hook for hook in _ACTING_HOOKS if feature.name in configuration.implementers(hook)]
    called = any(impl.plugin_name == feature.name for hook in hooks for impl in configuration.implementations(hook))
    if called or not (hooks or own_tools) or any(tools.is_available(profile, name) for name in own_tools):
        return None
    if not hooks:
        return "none of its tools is of use yet"
    return "no opt-in is on" if manifest.opt_ins else "its settings switch it off"


def state(described: Mapping[str, Any]) -> str:
    """In one word."""
    return "failed" if described["reason"] else "idle" if described["idle_because"] else described["state"]


def tables(features: Mapping[str, Mapping[str, Any]]) -> list[Table]:
    feature_rows = [(name, state(f), f["reason"] or _remark(f)) for name, f in features.items()]
    opt_in_rows = [
        (o["title"], "on" if o["acting"] else "idle" if o["on"] else "off", setting, o["idle_because"] or name)
        for name, feature in features.items()
        for setting, o in feature["opt_ins"].items()
    ]
    return [
        Table("Features", ("", "", ""), feature_rows),
        Table("Opt-ins", ("", "", "", ""), opt_in_rows, "To change them: hermes switchyard setup"),
    ]


def _remark(described: Mapping[str, Any]) -> str:
    because = described["idle_because"]
    return f"{because[0].upper()}{because[1:]}." if because else described["summary"]
