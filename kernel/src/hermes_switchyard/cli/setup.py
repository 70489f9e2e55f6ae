"""`switchyard setup`: features, hosting and opt-ins. It writes only what the user changes."""

from __future__ import annotations

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator

from .. import hermes
from ..console.output import Table, say, show
from ..contract.contributions import OptIn, UsageError
from ..contract.questions import JevError
from ..contract.settings import PLUGIN_ID, SETTINGS_PATH
from ..egress.jev import providers
from ..egress.jev.providers import PROVIDERS
from ..hermes import terminal
from ..runtime import loans
from ..runtime.features import Installed
from ..runtime.profile import Profile
from . import status, toggles, toolsets
from .hosting import explain
from .preparing import prepare
from .toggles import save

_ACK = "public_or_sanitized_data_ack"


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("--provider", choices=(*PROVIDERS, "none"), help="ask Jev there when unsure")
    parser.add_argument("--features", metavar="A,B", help="switch these on and the rest off; default: all")
    parser.add_argument("--yes", "-y", action="store_true", help="take the defaults: no opt-in, and no hosting")
    parser.add_argument("--just-installed", help=SUPPRESS)  # an installer has asked already, and names the choice


def run(profile: Profile, args: Namespace) -> int:
    toggles.settle(profile)
    _choose_features(profile, args)
    _enable_plugin(profile)
    active = [feature for feature in profile.configuration.features.values() if feature.active]
    sends = [(feature.name, feature.manifest.sends) for feature in active if feature.manifest.sends]
    if sends:
        say()
        title = "With hosting on, at most this leaves the machine, after redaction"
        show([Table(title, ("", ""), sends, "An opt-in says what more it sends.")])
    _choose_hosting(profile, args)
    if not args.yes:
        for feature in active:
            for opt_in in feature.manifest.opt_ins:
                save(profile, dict(_offer(profile, feature, opt_in)))
    prepare(profile)

    report = status.collect(profile)
    opt_ins = [
        (opt_in.setting, "on" if _is_on(profile, opt_in) else "off", opt_in.summary)
        for feature in active
        for opt_in in feature.manifest.opt_ins
    ]
    say()
    show(
        [
            toggles.table(report["features"]),
            Table("Opt-ins (setup without --yes offers them)", ("", "", ""), opt_ins if args.yes else []),
            report["hosting"]["summary"],
            *status.advice(report),
            'Set up. Restart any running Hermes or gateway, or see it now:\n  hermes switchyard try "thanks"',
        ]
    )
    return 0


def _ask(prompt: str) -> str:
    """An empty answer keeps things as they are, and so does having nobody to ask."""
    try:
        return input(f"{prompt} ").strip()
    except EOFError:
        say()
        return ""


def _confirm(question: str, default: bool) -> bool:
    answer = _ask(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
    return {"y": True, "yes": True, "n": False, "no": False}.get(answer, default)


def _choose_features(profile: Profile, args: Namespace) -> None:
    features = profile.configuration.features
    answer = args.features if args.just_installed is None else args.just_installed
    key_is_piped = args.provider and not sys.stdin.isatty()
    if answer is None and features and not (args.yes or key_is_piped):
        show([toggles.table({name: toggles.describe(feature) for name, feature in features.items()})])
        current = [name for name, feature in features.items() if feature.mode != "off"]
        shown = "all" if len(current) == len(features) else ",".join(current)
        answer = _ask(f"Which features, separated by commas? [{shown}]")
    if not (words := (answer or "").replace(",", " ").split()):
        return
    chosen = set(features) if words == ["all"] else {toggles.installed_name(profile, word) for word in words}
    modes = {name: "on" for name in chosen if features[name].mode == "off"}  # one in shadow stays there
    if args.just_installed is None:
        modes |= {name: "off" for name, feature in features.items() if name not in chosen and feature.mode != "off"}
    toggles.switch(profile, modes)


def _enable_plugin(profile: Profile) -> None:
    enabled, disabled = (toolsets.names(profile.host_config, ("plugins", key)) for key in ("enabled", "disabled"))
    if PLUGIN_ID not in enabled:
        save(profile, {("plugins", "enabled"): [*enabled, PLUGIN_ID]})
    if PLUGIN_ID in disabled:
        save(profile, {("plugins", "disabled"): [name for name in disabled if name != PLUGIN_ID]})


def _choose_hosting(profile: Profile, args: Namespace) -> None:
    provider = args.provider
    if provider is None and not args.yes:
        say(f"\n{explain(profile.way_out.hosting())}")
        options = (*PROVIDERS, "none")
        while (provider := _ask(f"Ask Jev when unsure? {', '.join(options)} [as it is]").lower()) not in ("", *options):
            say("That is not one of them.")
    if provider == "none":
        _set(profile, "jev_provider", "auto")
        if profile.way_out.hosting():  # by a key or an endpoint, which are not ours to delete
            _set(profile, _ACK, False)
    elif provider:
        _set(profile, "jev_provider", provider)
        if not (args.yes or profile.configuration.settings.public_or_sanitized_data_ack):
            _set(profile, _ACK, _confirm(f"{_ACK} is false, which keeps everything local. Set it to true?", False))
        _take_key(profile, asked=not args.yes)


def _set(profile: Profile, name: str, value: object) -> None:
    if getattr(profile.configuration.settings, name) != value or name in profile.configuration.values:
        save(profile, {(*SETTINGS_PATH, name): value})


def _take_key(profile: Profile, *, asked: bool) -> None:
    settings = profile.configuration.settings
    try:
        variable = providers.resolve(settings.jev_provider, settings.api_endpoint, "").key_variable
    except JevError:
        return  # the closing advice names the bad endpoint
    present = bool(hermes.secret(variable))
    if not asked and (present or not sys.stdin.isatty()):
        return
    try:
        key = terminal.ask_secret(f"{variable} (Enter {'keeps the one you have' if present else 'for none'}): ")
    except EOFError:
        return
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise UsageError("that is not a key: it holds a space or a character outside ASCII. It was not saved")
    if key:
        terminal.save_secret(variable, key)
        say(f"Saved {variable} in {profile.home / '.env'}")


def _is_on(profile: Profile, opt_in: OptIn) -> bool:
    features = profile.configuration.features.values()
    return any(getattr(feature.settings, opt_in.setting, False) for feature in features)


def _offer(profile: Profile, feature: Installed, opt_in: OptIn) -> Iterator[tuple[tuple[str, ...], object]]:
    """The changes that the user's answer calls for."""
    say(f"\n{feature.name}: {opt_in.summary}")
    if opt_in.sends:
        say(f"  With hosting on, it may send: {opt_in.sends}")
    for path, value in opt_in.hermes_config.items():
        say(f"  It sets Hermes's {path} to {value}, and gives yours back when it goes off")
    was_on = _is_on(profile, opt_in)
    if _confirm(f"  Turn on {opt_in.setting}?", was_on) == was_on:
        return
    if not was_on:
        needed = {name: _ask(f"  {prompt}") or getattr(feature.settings, name) for name, prompt in opt_in.needs.items()}
        if not all(needed.values()):
            say("  Left off, since it needs that.")
            return
        yield from (((*SETTINGS_PATH, name), value) for name, value in needed.items())
        yield from loans.borrow(profile, opt_in).items()
    yield (*SETTINGS_PATH, opt_in.setting), not was_on
