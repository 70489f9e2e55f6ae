"""`switchyard features`: list features, or switch one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from ..console.output import Table, print_json, say, show, warn
from ..contract.contributions import UsageError
from ..contract.settings import SETTINGS_PATH
from ..hermes import config_file
from ..runtime import loans
from ..runtime.features import MODES, Installed
from ..runtime.profile import Profile


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME")
    parser.add_argument("mode", nargs="?", choices=MODES, help="shadow decides and records, but changes nothing")
    parser.add_argument("--json", action="store_true")


def run(profile: Profile, args: Namespace) -> int:
    names = [installed_name(profile, args.name)] if args.name else list(profile.configuration.features)
    if args.mode:
        switch(profile, {names[0]: args.mode})
    features = {name: describe(profile.configuration.features[name]) for name in names}
    if args.json:
        print_json(features)
    elif args.mode:
        say(confirmation(names[0], args.mode))
    else:
        show([table(features) if features else "No features are installed."])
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


def describe(feature: Installed) -> dict[str, Any]:
    return {
        "state": feature.mode,
        "active": feature.active,
        "reason": feature.fault.reason if feature.fault else None,
        "summary": feature.manifest.summary,
    }


def table(features: Mapping[str, Mapping[str, Any]]) -> Table:
    rows = [
        (name, "failed" if f["reason"] else f["state"], f["reason"] or f["summary"]) for name, f in features.items()
    ]
    return Table("Features", ("", "", ""), rows)
